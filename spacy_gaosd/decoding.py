"""From a probability per character range to spans, by the rules of Skoltech's system."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .expected_f1 import mark_by_expected_f1
from .offsets import Range, RangeArray, find_overlaps, trim

Probabilities = NDArray[np.float64]
# Takes probabilities and the index at which each word's run of them starts.
Pooling = Callable[[Probabilities, NDArray[np.int64]], Probabilities]


class UnitScores(NamedTuple):
    """How likely each unit (a piece or a word) of a text is to be toxic."""

    units: RangeArray
    probabilities: Probabilities


class Decoded(NamedTuple):
    ranges: list[Range]
    scores: list[float]


def _mean(probabilities: Probabilities, starts: NDArray[np.int64]) -> Probabilities:
    return np.add.reduceat(probabilities, starts) / np.diff(starts, append=len(probabilities))


def _naive_bayes(probabilities: Probabilities, starts: NDArray[np.int64]) -> Probabilities:
    """prod(p) / (prod(p) + prod(1 - p)), in log-odds because a long word would underflow."""
    clipped = probabilities.clip(1e-12, 1 - 1e-12)
    log_odds = np.add.reduceat(np.log(clipped) - np.log1p(-clipped), starts)
    return (1 + np.tanh(log_odds / 2)) / 2


_POOLINGS: dict[str, Pooling] = {
    "min": np.minimum.reduceat,
    "max": np.maximum.reduceat,
    "mean": _mean,
    "naive_bayes": _naive_bayes,
}
AGGREGATIONS = ("none", *_POOLINGS)
DECODERS = ("threshold", "expected_f1")


def aggregate(scores: UnitScores, words: RangeArray, aggregation: str) -> UnitScores:
    """Give each word one probability, pooled from the units that overlap it."""
    if aggregation == "none":
        return scores
    overlaps = find_overlaps(words, scores.units)
    pooled = _POOLINGS[aggregation](scores.probabilities[overlaps.parts], overlaps.starts)
    return UnitScores(overlaps.wholes, pooled)


def sharpen(scores: UnitScores, owners: NDArray[np.int64], focus: float) -> UnitScores:
    """Multiply each probability by its ratio to its text's highest, to the power of `focus`.

    Raters who have marked a strong word tend to pass over a mild one beside it.
    """
    if not focus:
        return scores
    units, probabilities = scores
    highest = np.full(owners.max(initial=0) + 1, np.finfo(float).tiny)
    np.maximum.at(highest, owners, probabilities)
    return UnitScores(units, probabilities * (probabilities / highest[owners]) ** focus)


def choose_units(
    scores: UnitScores, threshold: float, decoder: str, breaks: ArrayLike = ()
) -> NDArray[np.bool_]:
    """Whether to mark each unit. A new text starts at each of the `breaks`."""
    if decoder == "threshold":
        return scores.probabilities >= threshold
    starts, ends = scores.units.T
    cuts = np.searchsorted(starts, breaks)
    texts = zip(np.split(scores.probabilities, cuts), np.split(ends - starts, cuts), strict=True)
    return np.concatenate([mark_by_expected_f1(*own, threshold) for own in texts])


def decode(
    text: str,
    scores: UnitScores,
    threshold: float,
    *,
    decoder: str = "threshold",
    breaks: ArrayLike = (),
) -> Decoded:
    """Join the units that the decoder chooses. A span scores as its highest unit.

    White space is toxic only between two toxic characters, and no span crosses one of the `breaks`.
    """
    decoded, last_owner = Decoded([], []), -1
    is_marked = choose_units(scores, threshold, decoder, breaks)
    units, probabilities = scores.units[is_marked], scores.probabilities[is_marked].tolist()
    owners = np.searchsorted(breaks, units[:, 0], side="right").tolist()
    for bounds, score, owner in zip(units.tolist(), probabilities, owners, strict=True):
        start, end = trim(text, *bounds)
        if start == end:
            continue
        if owner == last_owner and not text[decoded.ranges[-1][1] : start].strip():
            start = decoded.ranges.pop()[0]
            score = max(score, decoded.scores.pop())
        decoded.ranges.append((start, end))
        decoded.scores.append(score)
        last_owner = owner
    return decoded
