"""What users act on: the flag as it is shipped, and whether the marked words hold the harm."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spacy.lang.en.stop_words import STOP_WORDS

from ...core.results import Result
from ...core.sentences import split_sentences
from ...core.stats import Rate
from ..figures import draw_lines

Analyze = Callable[[Sequence[str]], Sequence[Result]]
_FILLER_WORDS = 20
_STOP = re.compile(r"\W+$")
# With the ends of "I'll" and "don't".
_FUNCTION_WORDS = STOP_WORDS | {"ll", "t", "s", "m", "d", "ve", "don", "u"}
_EDGES = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def measure_flag(scores: NDArray, is_toxic: NDArray[np.bool_], flag: float) -> dict[str, Rate]:
    """Return the recall and false positive rate at the threshold `flag`."""
    is_flagged = scores > flag
    return {
        "recall": Rate.of(is_flagged[is_toxic]),
        "false_positives": Rate.of(is_flagged[~is_toxic]),
    }


def measure_marks(analyze: Analyze, flagged: Sequence[Result], clean: Sequence[Result]) -> dict:
    """Measure the quality of the spans, and whether flags survive run-on text.

    `clean` has the results of comments that people found harmless.
    """
    return {
        "only_function_words": Rate.of(map(_marks_only_function_words, flagged)),
        "clean_with_a_span": Rate.of(one.spans for one in clean),
        "flag_survives_a_run_on": Rate.of(
            one.is_flagged for one in analyze(_run_on(flagged, clean))
        ),
    }


def measure_what_is_left(
    flagged: Sequence[Result], rival: Callable[[list[str]], NDArray[np.bool_]]
) -> dict[str, Rate | float]:
    """Delete the spans, and measure how many comments a rival still flags.

    `flagged` has the comments that both we and the rival flagged.
    """
    rests = []
    for one in flagged:
        edges = [0, *(edge for bounds in one.ranges for edge in bounds), len(one.text)]
        rests.append("".join(one.text[start:end] for start, end in [*pairwise(edges)][::2]))
    shares = [1 - len(rest) / len(one.text) for rest, one in zip(rests, flagged, strict=True)]
    return {"still_flagged": Rate.of(rival(rests)), "mean_share_hidden": float(np.mean(shares))}


def _marks_only_function_words(result: Result) -> bool:
    marked = " ".join(result.text[start:end] for start, end in result.ranges).lower()
    return marked.isascii() and set(re.findall(r"\w+", marked)) <= _FUNCTION_WORDS


def _run_on(flagged: Sequence[Result], clean: Sequence[Result]) -> list[str]:
    """Return each flagged comment's worst sentence, run on into harmless words with no stop."""
    fillers = [
        " ".join(words[:_FILLER_WORDS])
        for one in clean
        for start, end in split_sentences(one.text) * (not one.is_flagged)
        if len(words := re.findall(r"[\w']+", one.text[start:end].lower())) >= _FILLER_WORDS
    ]
    rng, texts = random.Random(0), []
    for one in flagged if fillers else []:
        start, end, *_ = max(one.sentences, key=lambda sentence: sentence.score)
        texts.append(f"{_STOP.sub('', one.text[start:end])} {rng.choice(fillers)}")
    return texts


def bin_scores(scores: NDArray, is_toxic: NDArray[np.bool_]) -> list[dict[str, float]]:
    """Return each score band's size, mean score and share of toxic comments."""
    bands = np.digitize(scores, _EDGES[1:-1])
    return [
        {"texts": int(own.sum()), "score": scores[own].mean(), "toxic": is_toxic[own].mean()}
        for own in (bands == band for band in np.unique(bands))
    ]


def draw_reliability(path: Path, bins: Mapping[str, Sequence[Mapping[str, float]]]) -> None:
    lines = {name: {one["score"]: one["toxic"] for one in own} for name, own in bins.items()}
    labels = {"xlabel": "Mean score", "ylabel": "Share that people found toxic"}
    draw_lines(path, lines | {"Perfectly calibrated": {0: 0, 1: 1}}, **labels)
