"""Turning the probabilities of character ranges into spans, by a threshold or by expected F1."""

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .offsets import Range, RangeArray, find_overlaps, overlap_bounds, ragged_arange, trim
from .posts import SPAN_TYPES
from .ragged import owners_of, to_cuts

Probabilities = NDArray[np.float64]
# Takes probabilities and the index at which each word's run of them starts.
Pooling = Callable[[Probabilities, NDArray[np.int64]], Probabilities]
# The expected-F1 decoder tries every subset of this many top-scoring units as the gold.
_CANDIDATES = 8
_SUBSETS = [np.array(list(product([0, 1], repeat=size))) for size in range(_CANDIDATES + 1)]
# Two raters must mark a unit for it to be gold, so its odds are about the square of one rater's.
_RATERS = 2
_NEAR_ZERO = 1e-9
_INNER_APOSTROPHE = re.compile(r"['’](?<=\w.)(?=\w)")
_AROUND = np.array([[-1], [0], [1]])


class UnitScores(NamedTuple):
    """The probability that each unit is toxic. A unit is what a head scores: a piece or word."""

    units: RangeArray
    probabilities: Probabilities


class Decoded(NamedTuple):
    ranges: list[Range]
    scores: list[float]


def sigmoid(logits: NDArray[np.floating]) -> Probabilities:
    return np.exp(-np.logaddexp(0, -logits.astype(np.float64)))


def to_logit(scores: ArrayLike) -> NDArray:
    """Return the inverse of `sigmoid`, clipped so that it is finite for 0 and 1 too."""
    inside = np.clip(scores, _NEAR_ZERO, 1 - _NEAR_ZERO)
    return np.log(inside / (1 - inside))


def softmax(logits: NDArray[np.floating]) -> Probabilities:
    powers = np.exp((logits - logits.max(-1, keepdims=True)).astype(np.float64))
    return powers / powers.sum(-1, keepdims=True)


def _mean(probabilities: Probabilities, starts: NDArray[np.int64]) -> Probabilities:
    return np.add.reduceat(probabilities, starts) / np.diff(starts, append=len(probabilities))


def _naive_bayes(probabilities: Probabilities, starts: NDArray[np.int64]) -> Probabilities:
    """Return prod(p) / (prod(p) + prod(1 - p)). Log-odds keep a long word from underflowing."""
    clipped = probabilities.clip(1e-12, 1 - 1e-12)
    log_odds = np.add.reduceat(np.log(clipped) - np.log1p(-clipped), starts)
    return sigmoid(log_odds)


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

    Raters who have marked a strong word tend to pass over a mild one beside it. `owners` has the
    index of each unit's text.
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
    """Return whether to mark each unit. A new text starts at each offset in `breaks`."""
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
    """Join the units that the decoder chooses into spans, each with its highest unit's score.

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


def join_contractions(text: str, words: UnitScores) -> UnitScores:
    """Give the parts of a word such as "I'll" one score, so that no mask hides half of it."""
    places = [found.start() for found in _INNER_APOSTROPHE.finditer(text)]
    # A disguised word can hold an apostrophe, which is then no unit of its own.
    starts, ends = words.units[1:-1].T
    middles = 1 + np.flatnonzero(np.isin(starts, places) & (ends == starts + 1))
    scores = words.probabilities.copy()
    scores[middles + _AROUND] = np.maximum(scores[middles - 1], scores[middles + 1])
    return UnitScores(words.units, scores)


def choose_types(logits: NDArray[np.float32], pieces: RangeArray, ranges: RangeArray) -> list[str]:
    """Return each range's span type: the one with the most probability over its pieces."""
    first, stop = overlap_bounds(ranges, pieces)
    owners, inside = owners_of(to_cuts(stop - first)), ragged_arange(first, stop - first)
    totals = np.zeros((len(ranges), logits.shape[1]))
    np.add.at(totals, owners, softmax(logits[inside]))
    return [SPAN_TYPES[index] for index in totals.argmax(1)]


def mark_by_expected_f1(
    probabilities: NDArray[np.float64], lengths: NDArray[np.int64], threshold: float
) -> NDArray[np.bool_]:
    """Return which of one text's units to mark, if any, for the highest expected character F1.

    Units are treated as independent, and one that scores `threshold` has an even chance to be gold.
    """
    ranked = np.argsort(-probabilities, kind="stable")[:_CANDIDATES]
    clipped = np.append(probabilities[ranked], threshold).clip(_NEAR_ZERO, 1 - _NEAR_ZERO)
    odds = (clipped / (1 - clipped)) ** _RATERS
    chances = odds[:-1] / (odds[:-1] + odds[-1])
    count = int(expected_f1s(chances, lengths[ranked]).argmax())
    is_marked = (probabilities >= threshold) & (count == _CANDIDATES)
    is_marked[ranked[:count]] = True
    return is_marked


def expected_f1s(chances: NDArray[np.float64], lengths: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return the expected F1 of marking none of the units, the first, the first two, and so on."""
    golds = _SUBSETS[len(chances)]
    weights = np.where(golds, chances, 1 - chances).prod(1)
    found = (golds * lengths).cumsum(1)
    sizes = (golds @ lengths)[:, None] + lengths.cumsum()
    return np.array([weights[0], *(weights @ (2 * found / sizes.clip(min=1)))])
