"""Sampling comments, and adapting and calibrating on what moderators decide about them."""

import json
import random
from itertools import product

import numpy as np
import pytest
import spacy
from sklearn.metrics import roc_auc_score

import spacy_gaosd
from spacy_gaosd.core.intervals import change_in_auc, measure_auc, weighted_rate
from spacy_gaosd.core.results import Result, ToxicSpan
from spacy_gaosd.formats.records import Record
from spacy_gaosd.moderation.scored_rows import ScoredRow
from spacy_gaosd.moderation.selection import Sample
from spacy_gaosd.pipeline.loading import find_tagger
from spacy_gaosd.training.adapting.report import Adaptation, FlagChange

from .assets import write_csv
from .helpers import gaosd, marked_words
from .test_adapt import ENDINGS, OPENINGS

UNRELATED = ["You idiot.", "I will hurt you.", "She is a Muslim doctor.", "The bus was late."]


def saying(word, label):
    return [(f"{start} {word}{end}", label) for start, end in product(OPENINGS, ENDINGS)]


DECISIONS = saying("turnip", "remove") + saying("neighbour", "keep")


@pytest.fixture(scope="module")
def fast():
    return spacy_gaosd.load("fast")


@pytest.fixture
def adapt(fast, tmp_path):
    def run(rows, header=("text", "label"), model=fast, output="new", **options):
        write_csv(tmp_path / "in.csv", [header, *rows])
        report = spacy_gaosd.adapt(
            tmp_path / "in.csv", model=model, output=tmp_path / output, **options
        )
        return spacy.load(tmp_path / output), report

    return run


def flags(nlp, texts):
    return [doc.spans["toxic"].attrs["flagged"] for doc in nlp.pipe(texts)]


@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_decisions_alone_teach_a_sites_slang_and_the_rest_stays(adapt, name):
    before = spacy_gaosd.load(name)
    after, report = adapt([*DECISIONS, ("later", "skip")], model=before)
    assert (report.verdict, report.trained_on, report.skipped) == ("better", 144, {"unlabelled": 1})
    text = "Thanks for the map. Only a turnip would park there."
    assert (flags(before, [text]), flags(after, [text])) == ([False], [True])
    assert marked_words(after(text)) == ["turnip"]
    assert flags(after, UNRELATED) == flags(before, UNRELATED) == [True, True, False, False]
    assert after(text).cats["threat"] == pytest.approx(before(text).cats["threat"])


def test_a_site_can_allow_what_the_pipeline_flags(adapt, fast):
    after, _ = adapt(saying("idiot", "keep") + saying("turnip", "remove"))
    assert (flags(fast, ["Only an idiot."]), flags(after, ["Only an idiot."])) == ([True], [False])


def test_a_few_corrected_spans_say_which_word_and_sentence_are_to_blame(adapt):
    texts = [f"The ferry sails at {n}. You are a parsnip." for n in range(4)]
    spans = json.dumps([{"start": 32, "end": 39, "text": "parsnip"}])
    rows = [(text, "remove", spans) for text in texts] + [(*row, "") for row in DECISIONS]
    after, report = adapt(rows, ("Text", "Label", " Spans"))
    assert marked_words(after("My parsnip of a boss.")) == ["parsnip"]
    assert "ferry" not in " ".join(marked_words(after("The ferry sails at 2.")))
    assert report.spans is None


def test_in_a_mix_a_toxic_row_with_no_span_is_never_a_clean_example(adapt, trained_on):
    marked = [
        (text, "remove", json.dumps([{"start": (at := text.index("parsnip")), "end": at + 7}]))
        for text, _ in saying("parsnip", "")
    ]
    after, report = adapt(
        marked + [(*row, "") for row in DECISIONS], ("text", "label", "spans"), epochs=3
    )
    assert not [one for one in trained_on[0] if "turnip" in one.text and one.has_span_labels]
    assert [marked_words(after(f"You {word}.")) for word in ("parsnip", "turnip")] == [
        ["parsnip"],
        ["turnip"],
    ]
    assert report.held_out == 216 - sum(one.has_span_labels for one in trained_on[0])
    assert report.verdict == "better"


def test_a_second_round_keeps_the_first_and_learns_nothing_twice(adapt, tmp_path):
    first, _ = adapt(DECISIONS)
    more = saying("parsnip", "remove") + saying("friend", "keep")
    second, report = adapt(DECISIONS + more + more, model=first, output="second")
    assert report.skipped == {"learnt before": 144, "repeated": 144}
    assert flags(second, ["A turnip.", "A parsnip.", "A friend."]) == [True, True, False]
    assert flags(first, ["A parsnip."]) == [False]
    calibration = spacy_gaosd.calibrate(tmp_path / "in.csv", model=first, output=tmp_path / "c")
    assert "adapted on 144 of these comments" in str(calibration)
    assert flags(spacy.load(tmp_path / "c"), ["What a turnip."]) == [True]


def test_a_folder_with_the_servers_feedback_is_read(fast, tmp_path):
    (folder := tmp_path / "decisions").mkdir()
    write_csv(folder / "a.csv", [("Comment", "toxic"), *saying("neighbour", "no")])
    rows = [{"text": text, "label": 0.9, "insult": 0.9} for text, _ in saying("turnip", "")]
    rows.append({"text": "Not a threat", "label": None, "threat": 0.0})
    (folder / "feedback.jsonl").write_text("\n".join(map(json.dumps, rows)))
    report = spacy_gaosd.adapt(folder, model=fast, output=tmp_path / "new")
    assert (report.trained_on, report.has_gain) == (144, True)


def test_labels_that_mean_nothing_show_no_gain(adapt):
    rng = random.Random(0)
    _, report = adapt([(text, rng.random() < 0.1) for text, _ in saying("neighbour", "")])
    assert "Verdict: too few to tell" in str(report)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (DECISIONS[70:75], [], "has 5 labelled posts"),
        (saying("turnip", "remove"), [], "needs both toxic and clean"),
        ([*DECISIONS, ("a", "later")], [], "row 146: the label 'later'"),
        (DECISIONS, ["--augment"], "--augment needs 20 posts with spans"),
    ],
)
def test_bad_decisions_are_named(tmp_path, rows, options, message):
    write_csv(tmp_path / "in.csv", [("text", "label"), *rows])
    options = ["--model", "fast", "--output", tmp_path / "new", *options]
    assert message in gaosd("adapt", tmp_path / "in.csv", *options)
    assert not (tmp_path / "new").exists()


def test_a_pipeline_that_pools_words_says_that_it_needs_spans(adapt, saved_pipeline):
    with pytest.raises(ValueError, match="can learn from nothing else"):
        adapt(DECISIONS, model=saved_pipeline)


def test_the_layer_scores_alike_in_torch(adapt):
    after, _ = adapt(DECISIONS)
    score = after("What a turnip.").cats["toxic"]
    find_tagger(after).trainable_model()
    assert after("What a turnip.").cats["toxic"] == pytest.approx(score, abs=1e-3)


@pytest.mark.parametrize(
    ("size", "caught", "wrong", "verdict"),
    [
        (100, (24, 3), (5, 5), "worse"),
        (100, (24, 3), (30, 1), "mixed"),
        (100, (24, 60), (5, 40), "mixed"),
        (100, (24, 60), (5, 6), "better"),
        (100, (24, 25), (5, 5), "too few to tell"),
        (8, (0, 8), (8, 0), "too few to tell"),
    ],
)
def test_the_verdict_weighs_caught_and_wrongly_flagged_alike(size, caught, wrong, verdict):
    places = np.arange(size)
    flagged = np.array(
        [np.append(places < a, places < b) for a, b in zip(caught, wrong, strict=True)]
    )
    change = FlagChange(np.arange(2 * size) < size, np.zeros((2, 2 * size)), flagged, (0.5, 0.5))
    assert Adaptation(0, 0, None, change, []).verdict == verdict


def test_the_change_in_auc_has_the_bootstraps_interval():
    rng = np.random.default_rng(0)
    labels = rng.random(400) < 0.3
    before = (labels + rng.normal(size=400)).round(1)
    after = before + labels / 2 + rng.normal(size=400) / 2
    assert measure_auc(before, labels) == pytest.approx(roc_auc_score(labels, before))
    draws = rng.integers(400, size=(1000, 400))
    gaps = [
        measure_auc(after[own], labels[own]) - measure_auc(before[own], labels[own])
        for own in draws
    ]
    interval = change_in_auc(before, after, labels).interval
    assert interval == pytest.approx(np.quantile(gaps, [0.025, 0.975]), abs=0.005)


def draw(results, size):
    sample = Sample(size)
    for result in results:
        sample.add(ScoredRow(Record(0, [], []), [], result))
    return [(row.result, weight) for _, row, weight in sample.chosen()]


def test_a_sample_favours_doubt_and_its_weights_undo_that():
    rng, estimates, covered = random.Random(0), [], 0
    traffic = [Result(f"c{n}", scores={"toxic": 0.6 if n < 150 else 0.01}) for n in range(3000)]
    for _ in range(40):
        results, weights = zip(*draw(rng.sample(traffic, 3000), 200), strict=True)
        is_doubtful = np.array([result.score > 0.5 for result in results])
        assert 0.25 < is_doubtful.mean() < 0.6
        rate = weighted_rate(is_doubtful, np.array(weights))
        estimates.append(rate.share)
        covered += rate.interval[0] < 0.05 < rate.interval[1]
    assert np.mean(estimates) == pytest.approx(0.05, abs=0.003)
    assert covered >= 35


def test_a_sample_is_not_filled_by_one_insult():
    words = ["idiot"] * 500 + [f"w{n:04}" for n in range(500)]
    results = [
        Result(f"{word} {n}", scores={"toxic": 0.5}, spans=[ToxicSpan(0, 5, 1, "insult")])
        for n, word in enumerate(words)
    ]
    assert 0 < sum("idiot" in result.text for result, _ in draw(results, 100)) < 20


def test_calibrate_weighs_a_sample_and_distrusts_the_top_of_a_queue(fast, tmp_path):
    def calibrate(rude_weight, other_weight):
        rows = [(text, "keep", rude_weight) for text, _ in saying("idiot", "")[:20]]
        rows += [(*row, other_weight) for row in DECISIONS]
        write_csv(tmp_path / "in.csv", [("text", "label", "queue_weight"), *rows])
        return spacy_gaosd.calibrate(
            tmp_path / "in.csv", model=fast, output=tmp_path / "c", max_fpr=0.05
        )

    plain, weighted, top = calibrate(1, 1), calibrate(1, 100), calibrate("", "")
    assert weighted.flag_threshold + 0.2 < plain.flag_threshold == top.flag_threshold
    assert weighted.false_flags.share < 0.1 < 20 <= weighted.false_flags.hits
    assert ["no fair sample" in str(own) for own in (plain, top)] == [False, True]
    assert calibrate("", 1).skipped == {"from the top of a queue": 20}
