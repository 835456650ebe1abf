import json
import random

import pytest
import spacy
from hypothesis import given, strategies

import spacy_gaosd
from spacy_gaosd.core.intervals import Mean, Rate
from spacy_gaosd.core.posts import Mark, Post
from spacy_gaosd.core.results import Result, ToxicSpan
from spacy_gaosd.moderation.calibration import Scored, _cross_validate
from spacy_gaosd.pipeline.thresholds import threshold_for_rate
from spacy_gaosd.training.evaluation import measure_types

from .assets import write_csv
from .helpers import gaosd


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
