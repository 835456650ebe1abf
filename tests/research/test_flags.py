"""That the measures of the flag and the marked words count right."""

import numpy as np
import pytest

from spacy_gaosd.core.results import OK, Result, Sentence, ToxicSpan
from spacy_gaosd.research.benchmark import flags

from ..support.helpers import post


def result(marked):
    text, ranges, *_ = post(marked)
    spans = [ToxicSpan(*bounds, 0.9, "insult") for bounds in ranges]
    sentences = [Sentence(0, len(text), 0.9, bool(ranges))]
    return Result(text, OK, {"toxic": 0.9}, bool(ranges), spans, sentences=sentences)


def test_the_marks_and_the_run_on():
    flagged, asked = [result("«I'll» hurt you."), result("You «fool»!")], []
    clean = [result("Well, " + 25 * "fine " + "then."), result("A «bus».")]

    def analyze(texts):
        asked.extend(texts)
        return [result("«a»"), result("a")]

    figures = flags.measure_marks(analyze, flagged, clean)
    assert [rate.share for rate in figures.values()] == [0.5, 0.5, 0.5]
    assert asked[1] == "You fool well" + 19 * " fine"


def test_the_rival_reads_what_is_left_without_the_spans():
    flagged = [result("«fool» and «oaf»"), result("«oaf» or fool")]
    figures = flags.measure_what_is_left(flagged, lambda texts: ["fool" in one for one in texts])
    assert figures["still_flagged"].share == 0.5
    assert figures["mean_share_hidden"] == pytest.approx((7 / 12 + 3 / 11) / 2)


def test_the_flag_and_the_reliability_plot(tmp_path):
    scores, is_toxic = np.array([0.01, 0.01, 0.8, 0.8]), np.array([False, True, True, True])
    rates = flags.measure_flag(scores, is_toxic, 0.5)
    assert (rates["recall"].share, rates["false_positives"].share) == (2 / 3, 0)
    bins = flags.bin_scores(scores, is_toxic)
    assert [(one["score"], one["toxic"]) for one in bins] == [(0.01, 0.5), (0.8, 1)]
    flags.draw_reliability(tmp_path / "plot.png", {"ours": bins})
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
