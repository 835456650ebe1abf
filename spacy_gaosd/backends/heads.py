"""The heads' forward passes in NumPy. `models.heads` has the torch versions, for training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.decoding import Probabilities, UnitScores, sigmoid, softmax
from ..core.errors import require_range
from ..core.pieces import Pieces
from ..core.ragged import Cuts, owners_of
from .arrays import Arrays, Floats, highest_of_rows, mean_of_rows

COMMENT_SCORES = ("top", "mean", "summary", "sentences", "smooth_max")
EMPTY_LOGIT = -20.0
# Logits are clipped to this, so that the odds fit in a float32.
WIDEST_LOGIT = 60.0
# "top" pools only this many units. Skoltech's mean over all is diluted by a long harmless text.
TOP_UNITS = 8
# Without this floor, gamma falls below 1, and many mild words then outscore one plain insult.
_LEAST_GAMMA = 2
# Speeds up alpha, beta and gamma, which have far to go, as Adam steps by about the learning rate.
_SPEED = 10


@dataclass
class NumpyPieceHead:
    def __call__(self, weights: Arrays, features: Floats, pieces: Pieces) -> UnitScores:
        return UnitScores(pieces.ranges, sigmoid(weights.linear("units.output", features)[:, 0]))


@dataclass
class NumpyWordBIOHead:
    hidden_width: int

    def __post_init__(self) -> None:
        require_range("hidden_width", self.hidden_width, 1)

    def __call__(self, weights: Arrays, features: Floats, pieces: Pieces) -> UnitScores:
        logits = weights.linear("units.output", _hidden(weights, features, pieces))
        return UnitScores(pieces.by_word.wholes, 1 - softmax(logits)[:, 0])


@dataclass
class NumpyExactSpanHead:
    hidden_width: int
    max_words: int

    def __post_init__(self) -> None:
        require_range("hidden_width", self.hidden_width, 1)
        require_range("max_words", self.max_words, 1, 100)

    def __call__(self, weights: Arrays, features: Floats, pieces: Pieces) -> UnitScores:
        words, hidden = pieces.by_word.wholes, _hidden(weights, features, pieces)
        logits, ends = weights.linear("units.starts", hidden), weights.linear("units.ends", hidden)
        left = pieces.joined.units_left(words)
        for further, own in enumerate(ends.T):
            logits[:, 2 + further] += np.where(further < left, np.roll(own, -further), -np.inf)
        reaching = np.maximum.accumulate(softmax(logits)[:, :1:-1], 1)[:, ::-1]
        rolled = [np.roll(own, further) for further, own in enumerate(reaching.T)]
        return UnitScores(words, np.max(rolled, 0))


NumpyHead = NumpyPieceHead | NumpyWordBIOHead | NumpyExactSpanHead


def _hidden(weights: Arrays, features: Floats, pieces: Pieces) -> Floats:
    _, parts, starts = pieces.by_word
    words = mean_of_rows(features[parts], np.append(starts, len(parts)))
    return weights.linear("units.hidden", words).clip(min=0)


def pool_sentences(features: Floats, cuts: Cuts) -> Floats:
    """Return each sentence's mean and maximum features, side by side."""
    return np.hstack([mean_of_rows(features, cuts), highest_of_rows(features, cuts)])


def score_sentences(weights: Arrays, features: Floats, cuts: Cuts) -> Floats:
    """Return logits of shape (sentences, labels), from either head of `models.sentence_head`."""
    if "comment.hidden.weight" in weights.by_name:
        hidden = weights.linear("comment.hidden", pool_sentences(features, cuts))
        logits = weights.linear("comment.output", hidden.clip(min=0))
    else:
        odds = np.exp(weights.linear("comment.output", features).clip(-WIDEST_LOGIT, WIDEST_LOGIT))
        sums = mean_of_rows(odds, cuts) * np.diff(cuts).astype(np.float32)[:, None]
        logits = np.log(sums.clip(min=np.finfo(np.float32).tiny))
    logits[np.diff(cuts) == 0] = EMPTY_LOGIT
    return logits


def pooling_terms(kind: str, shifts: Any, exp: Callable) -> tuple[Any, Any, Any]:
    """Return alpha, beta and gamma of alpha + beta * mean(p ** gamma), as arrays or tensors.

    Beta stays positive, so that a more toxic word never lowers the score.
    """
    shifts = _SPEED * shifts
    if kind == "mean":
        return shifts[0] - 3, 32 * exp(shifts[1]), exp(shifts[2])
    return shifts[0] - 3, 64 * exp(shifts[1]), _LEAST_GAMMA + 0.1 * exp(shifts[2])


def score_comments(
    kind: str,
    weights: Mapping[str, Floats],
    probabilities: Probabilities,
    cuts: Cuts,
    summaries: Floats,
) -> Probabilities:
    """Return probabilities of shape (texts, labels). See `models.comment_head.CommentHead`."""
    columns = []
    if kind != "summary":
        alpha, beta, gamma = pooling_terms(kind, weights["comment.shifts"], np.exp)
        owners, sizes = owners_of(cuts), np.diff(cuts)
        powers = probabilities**gamma
        if kind == "top":
            ranks = np.arange(len(owners)) - cuts[owners]
            powers = powers[np.lexsort([-powers, owners])] * (ranks < TOP_UNITS)
            sizes = np.full_like(sizes, TOP_UNITS)
        means = np.bincount(owners, powers, len(sizes)) / sizes.clip(min=1)
        columns.append(alpha + beta * means)
    if "comment.output.weight" in weights:
        columns.append(
            summaries @ weights["comment.output.weight"].T + weights["comment.output.bias"]
        )
    return sigmoid(np.column_stack(columns))
