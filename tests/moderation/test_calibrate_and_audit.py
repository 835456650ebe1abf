import json
import random
import shutil

import pytest
import spacy
from hypothesis import given, strategies

import spacy_gaosd
from spacy_gaosd.core.posts import Mark, Post
from spacy_gaosd.core.results import Result, ToxicSpan
from spacy_gaosd.core.stats import Mean, Rate
from spacy_gaosd.formats.outputs import save_pipeline
from spacy_gaosd.formats.term_lists import read_terms
from spacy_gaosd.moderation.adapting.reading import ReadOptions, read_examples
from spacy_gaosd.moderation.calibration import Scored, _cross_validate
from spacy_gaosd.pipeline.thresholds import threshold_for_rate
from spacy_gaosd.training.evaluation import measure_types

from ..support.assets import write_csv
from ..support.helpers import gaosd


def write_labelled(path, n_clean, *more):
    clean = [(f"the bus {number} was late", "Clean") for number in range(n_clean)]
    toxic = [(f"you idiot {number}", "TRUE") for number in range(20)]
    write_csv(path, [("Comment", "Label"), *clean, *toxic, *more])
    return path


def test_intervals_match_worked_examples():
    assert Rate(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert Rate(0, 100).interval == pytest.approx((0, 0.0370), abs=1e-4)
    assert Mean.of([0, 1] * 200).interval == pytest.approx((0.451, 0.549), abs=0.006)


@given(strategies.lists(strategies.integers(1, 99), unique=True), strategies.integers(0, 99))
def test_the_threshold_flags_as_many_as_the_rate_allows(percents, rate):
    scores = [percent / 100 for percent in percents]
    threshold = threshold_for_rate(scores, rate / 100)
    assert sum(score > threshold for score in scores) == rate * len(scores) // 100


def test_no_comment_is_judged_by_a_threshold_that_it_helped_to_choose():
    rng = random.Random(0)
    comments = [Scored(rng.random() / 2, False, number % 5) for number in range(50)]
    comments += [Scored(0.9, False, 0), Scored(0.95, True, 0), Scored(0.6, True, 1)]
    assert _cross_validate(comments, 0.01) == [Rate(1, 51), Rate(1, 2), Rate(1, 2)]


def test_calibrate_saves_a_copy_that_keeps_to_the_rate(saved_pipeline, tmp_path):
    nlp = spacy.load(saved_pipeline)
    source = write_labelled(tmp_path / "in.csv", 400, ("no label", ""), ("", "toxic"))
    result = spacy_gaosd.calibrate(source, model=nlp, output=tmp_path / "new")
    assert (result.recall, result.false_flags.total) == (Rate(20, 20), 400)
    assert "Skipped 2 rows: 1 unlabelled, 1 empty." in str(result)
    assert "Too few" not in str(result)
    assert nlp.get_pipe("toxic_spancat").cfg["flag_threshold"] == 0.5 != result.flag_threshold
    assert (tmp_path / "new" / "calibration.png").read_bytes().startswith(b"\x89PNG")
    summary = spacy_gaosd.scan(source, model=tmp_path / "new", output=tmp_path / "out.csv")
    assert 20 <= summary.flagged <= 20 + 4 + 1


def test_calibrate_shows_the_rates_at_the_old_threshold(saved_pipeline, tmp_path):
    nlp = spacy.load(saved_pipeline, config={"components.toxic_spancat.flag_threshold": 0.0})
    source = write_labelled(tmp_path / "in.csv", 80)
    result = spacy_gaosd.calibrate(source, model=nlp, output=tmp_path / "new")
    assert result.before == [Rate(80, 80), Rate(20, 20), Rate(20, 100)]
    assert f"Before calibrating:\n  False positives  {Rate(80, 80)}" in str(result)


def test_calibrate_says_when_there_are_too_few_comments(saved_pipeline, tmp_path, capsys):
    options = ["--model", saved_pipeline, "--output", tmp_path / "new"]
    assert gaosd("calibrate", write_labelled(tmp_path / "in.csv", 50), *options) is None
    assert (
        "50 clean ones cannot show a rate of 1%. That takes at least 299" in capsys.readouterr().out
    )


@pytest.mark.parametrize(
    ("n_clean", "row", "options", "message"),
    [
        (5, ("a", "maybe"), [], "row 27: the label 'maybe' is not"),
        (0, ("a", "1"), [], "0 clean and 21 toxic"),
        (5, ("a", "1"), ["--max-fpr", 5], "between 0 and 1"),
        (5, ("a", "1"), ["--label-key", "verdict"], "no column named verdict"),
    ],
)
def test_calibrate_names_bad_input(saved_pipeline, tmp_path, n_clean, row, options, message):
    source = write_labelled(tmp_path / "in.csv", n_clean, row)
    options = ["--model", saved_pipeline, "--output", tmp_path / "new", *options]
    assert message in gaosd("calibrate", source, *options)
    assert not (tmp_path / "new").exists()


def test_calibrate_does_not_replace_its_model(saved_pipeline, tmp_path):
    options = ["--model", saved_pipeline, "--output", saved_pipeline]
    assert "would be lost" in gaosd("calibrate", write_labelled(tmp_path / "in.csv", 5), *options)


def test_the_audit_finds_a_pipeline_that_marks_a_group(saved_pipeline, tmp_path, capsys):
    biased = spacy.load(saved_pipeline, config={"components.toxic_spancat.deny": ["Welsh"]})
    biased.to_disk(tmp_path / "biased")
    (tmp_path / "terms.txt").write_text("\ufeffWelsh\r\n\r\nScottish, Scots\r\n", encoding="utf-8")
    options = ["--model", tmp_path / "biased", "--terms", tmp_path / "terms.txt"]
    assert gaosd("audit", *options) is None
    assert gaosd("audit", *options, "--max-harmless", 0.5, "--output", tmp_path / "audit.json") == 3
    report = json.loads((tmp_path / "audit.json").read_text())
    harmless = {term: rates["harmless_marked"]["hits"] for term, rates in report["groups"].items()}
    assert harmless == {"Welsh": 20, "Scottish": 0}
    assert [failure.partition(":")[0] for failure in report["failures"]] == ["Welsh"]
    assert "Failed: Welsh" in capsys.readouterr().out


def test_the_audit_finds_a_pipeline_that_misses_disguises(saved_pipeline):
    def failures(word, **config):
        nlp = spacy.load(saved_pipeline, config=config)
        return spacy_gaosd.audit(model=nlp, terms=["Welsh"], words=[word], min_disguised=1).failures

    assert failures("idiot") == []
    blind = failures("idiot", **{"components.toxic_spancat.model.read_disguises": False})
    assert any(failure.startswith("spaces:") for failure in blind)
    assert failures("bus") == ["no word was marked when plain, so no disguise was tried"]


def test_types_are_scored_against_the_raters_commonest():
    def rated(*kinds):
        return Post("a fool", [], tuple((Mark(2, 6, kind),) for kind in kinds))

    posts = [
        rated("insult", "insult", "threat"),
        rated("threat"),
        rated("insult", "threat"),
        rated(),
    ]
    scores = measure_types(posts, 4 * [Result("", spans=[ToxicSpan(2, 6, 1, "insult")])])
    assert scores["insult"] == {"precision": Rate(1, 2), "recall": Rate(1, 1)}
    assert scores["threat"] == {"precision": Rate(0, 0), "recall": Rate(0, 1)}


def test_calibrate_and_audit_take_files_of_phrases(saved_pipeline, tmp_path):
    (allow := tmp_path / "allow.txt").write_text("idiot\n")
    (deny := tmp_path / "deny.txt").write_text("Welsh\n")
    options = ["--model", saved_pipeline, "--allow", allow, "--deny", deny]
    assert gaosd("audit", *options, "--term", "Welsh", "--max-harmless", 0.5) == 3
    assert "is the input" in gaosd("audit", *options, "--output", deny)
    source = write_labelled(tmp_path / "in.csv", 50)
    assert gaosd("calibrate", source, *options, "--output", tmp_path / "new") is None
    assert spacy_gaosd.mask(spacy.load(tmp_path / "new")("Welsh idiot")) == "***** idiot"


def test_a_new_pipeline_keeps_the_users_files_in_its_folder(saved_pipeline, tmp_path):
    source, output = write_labelled(tmp_path / "in.csv", 50), tmp_path / "new"
    spacy_gaosd.calibrate(source, model=saved_pipeline, output=output)
    (output / "notes" / "empty").mkdir(parents=True)
    own = [output / name for name in ("decisions.csv", "notes/.a", "vocab/b", "toxic_spancat/c")]
    for path in own:
        path.write_text(path.name)
    (output / "link").symlink_to(source)
    second = spacy_gaosd.calibrate(source, model=saved_pipeline, output=output, max_fpr=0.5)
    assert [path.read_text() for path in own] == [path.name for path in own]
    assert (output / "link").readlink() == source and (output / "notes" / "empty").is_dir()
    nlp = spacy.load(output)
    assert nlp.get_pipe("toxic_spancat").cfg["flag_threshold"] == second.flag_threshold

    save_pipeline(nlp, output)
    assert own[0].exists() and not (output / "calibration.png").exists()
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", "new"}


def test_a_label_is_not_given_to_a_rows_replies(saved_pipeline, tmp_path):
    rows = [
        {"text": "fine", "label": "keep", "replies": [{"text": "you idiot"}]},
        {"text": "you moron", "label": "remove", "replies": [{"text": "the bus"}]},
    ]
    (source := tmp_path / "in.json").write_text(json.dumps(rows))
    result = spacy_gaosd.calibrate(source, model=saved_pipeline, output=tmp_path / "new")
    assert (result.false_flags.total, result.recall.total) == (1, 1)
    examples, *_ = read_examples(spacy.load(saved_pipeline), source, ReadOptions(), None)
    assert [(one.text, one.is_toxic) for one in examples] == [("fine", 0), ("you moron", 1)]


def test_lists_are_utf8_whatever_the_comments_are(saved_pipeline, tmp_path, capsys):
    (source := tmp_path / "in.txt").write_text("zorblat y melón", encoding="cp1252")
    (deny := tmp_path / "deny.txt").write_text("zorblat\nmelón\n", encoding="utf-8-sig")
    command = ["scan", source, "--model", saved_pipeline, "--encoding", "cp1252", "--deny", deny]
    assert gaosd(*command) is None
    assert "[zorblat] y [melón]" in capsys.readouterr().out
    deny.write_text("melón", encoding="cp1252")
    assert gaosd(*command) == f"Error: {deny} is not utf-8 text. Save it as utf-8."
    options = ["--model", saved_pipeline, "--terms", deny, "--encoding", "cp1252"]
    assert gaosd("audit", *options) is None
    assert "melón" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "term"),
    [
        *[(line, "zorblat") for line in ("zorblat,", '"zorblat"', " 'zorblat', ", "“zorblat”;;")],
        ('"well, no",', "well, no"),
        ("rock 'n' roll", "rock 'n' roll"),
    ],
)
def test_a_lists_quotes_and_last_commas_are_not_part_of_a_phrase(tmp_path, line, term):
    (path := tmp_path / "list.txt").write_text(f"wally\n,\n{line}\n", encoding="utf-8")
    assert read_terms(path) == ["wally", term]


@pytest.mark.parametrize("line", ["zorblat, wally", "zorblat;wally", '"zorblat"\t"wally"'])
def test_two_terms_on_a_line_are_named_unless_one_is_a_plural(tmp_path, line):
    (path := tmp_path / "list.txt").write_text(f"fool\n\n{line}\n")
    assert "list.txt, line 3: " in gaosd("scan", "--text", "a", "--deny", path)
    assert read_terms(path, has_plurals=True) == ["fool", "zorblat,wally"]


def test_the_audit_does_not_write_over_the_corpus_that_it_reads(corpora, tmp_path):
    corpus = shutil.copy(corpora / "dev.spacy", tmp_path)
    assert "is the input" in gaosd(
        "audit", "--model", "fast", "--finds", corpus, "--output", corpus
    )
    assert (tmp_path / "dev.spacy").read_bytes() == (corpora / "dev.spacy").read_bytes()
