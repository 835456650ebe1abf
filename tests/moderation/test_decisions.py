"""Sampling comments, and calibrating on what moderators decide about them."""

import random

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import spacy_gaosd
from spacy_gaosd.core.results import Result, ToxicSpan
from spacy_gaosd.core.stats import change_in_auc, change_in_f1, measure_auc, weighted_rate
from spacy_gaosd.formats.records import Record
from spacy_gaosd.moderation.scored_rows import ScoredRow
from spacy_gaosd.moderation.selection import Sample

from ..support.assets import write_csv
from ..support.decided import DECISIONS, saying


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


def test_folds_on_other_levels_are_no_change_in_ranking():
    labels, folds = np.arange(100) % 10 < 2, np.arange(100) // 50
    before = labels + np.linspace(0, 0.5, 100)
    assert change_in_auc(before, before + 5 * folds, labels).interval[1] < 0
    assert change_in_auc(before, before + 5 * folds, labels, folds) == (0, (0, 0))


def test_the_change_in_f1_has_the_bootstraps_interval():
    rng = np.random.default_rng(0)
    labels = rng.random(400) < 0.3
    before, after = (labels ^ (rng.random(400) < wrong) for wrong in (0.3, 0.1))
    gaps = [
        f1_score(labels[own], after[own]) - f1_score(labels[own], before[own])
        for own in [np.arange(400), *rng.integers(400, size=(300, 400))]
    ]
    change = change_in_f1(before, after, labels)
    assert change.value == pytest.approx(gaps[0])
    assert change.interval == pytest.approx(np.quantile(gaps[1:], [0.025, 0.975]), abs=0.015)


def draw(results, size):
    sample = Sample(size)
    for result in results:
        sample.add(ScoredRow(Record(0, [], []), [], result))
    return [(row.result, weight) for _, row, weight in sample.chosen()]


def test_a_sample_favours_doubt_and_its_weights_undo_that():
    rng, estimates, covered = random.Random(0), [], 0
    for day in range(40):
        traffic = [
            Result(f"{day}c{n}", scores={"toxic": 0.6 if n < 150 else 0.01}) for n in range(3000)
        ]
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


@pytest.mark.parametrize("queue_day", [1, 3])
def test_a_sampled_comment_keeps_its_weight_though_it_was_in_a_queue_too(fast, tmp_path, queue_day):
    def export(name, rows, weight, day):
        header = "text", "label", "queue_weight", "decided_at"
        write_csv(folder / name, [header, *((*row, weight, f"2027-01-0{day}") for row in rows)])

    (folder := tmp_path / "decisions").mkdir()
    rude = saying("idiot", "remove")
    export("sample.csv", [*rude, *saying("neighbour", "keep")], 3, day=2)
    export("queue.csv", [*rude, *saying("moron", "remove")], "", queue_day)
    alone, both = (
        spacy_gaosd.calibrate(source, model=fast, output=tmp_path / "c")
        for source in (folder / "sample.csv", folder)
    )
    assert (both.flag_threshold, both.recall) == (alone.flag_threshold, alone.recall)


def test_calibrate_reads_verdicts_and_doubts_labels_that_seem_reversed(fast, tmp_path):
    def calibrate(rude, polite):
        rows = [*saying("idiot", rude), *saying("neighbour", polite)[:50]]
        write_csv(tmp_path / "in.csv", [("text", "label"), *rows])
        return spacy_gaosd.calibrate(tmp_path / "in.csv", model=fast, output=tmp_path / "c")

    right, reverse = calibrate("Rejected", "approved"), calibrate(0, 1)
    assert (right.recall.total, right.false_flags.total) == (72, 50)
    assert ["Are the labels reversed?" in str(one) for one in (right, reverse)] == [False, True]
