"""A logistic regression in which a comment scores as its worst sentence.

The logits are measured from the flag threshold, so the fit sets the ranking and the flag together,
and a comment that is far on the right side of the threshold teaches nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from thinc.api import Adam

from ...core.decoding import sigmoid
from ...core.ragged import Cuts, owners_of

# Student's t for terms: most mean nothing, and a site's own slang means a great deal.
_DEGREES_OF_FREEDOM = 2
# The rise stays at zero until a few removed comments call for it, as a lasso does.
_DOUBT_OF_RAISING = 3.0
# F1 is highest if a comment is flagged when about one in three like it is removed.
_WEIGHT_IF_TOXIC = 2
_SOFTNESS_OF_THE_MAXIMUM = 0.2
_STEPS, _RATE = 200, 0.2


class Fit(NamedTuple):
    """The weights of the inputs and of the terms, and the comments' weighted log loss."""

    inputs: NDArray
    terms: NDArray
    loss: float


class Regression:
    """Labelled comments, to whose sentences' logits shifts are fitted."""

    def __init__(
        self,
        logits: NDArray,
        cuts: Cuts,
        is_toxic: NDArray,
        uses: NDArray,
        spreads: Sequence[float],
    ) -> None:
        """`uses` has the sentence and the term of each use, and `spreads` each term's prior."""
        self._logits, self._is_toxic = logits, is_toxic
        self._starts, self._owners = cuts[:-1], owners_of(cuts)
        self._weights = np.where(is_toxic, _WEIGHT_IF_TOXIC, 1)
        self._sentences, self._terms = uses
        self._variances = _DEGREES_OF_FREEDOM * np.square(spreads)

    def fit(self, inputs: NDArray) -> Fit:
        """Fit the terms and these inputs of each sentence. The first input can only raise it."""
        width = inputs.shape[1]
        values = np.zeros(width + len(self._variances), np.float32)
        optimizer = Adam(_RATE, L2=0, grad_clip=0, use_averages=False)
        for step in range(_STEPS):
            dense, terms = np.split(values, [width])
            errors = self._errors(self._shifted(inputs @ dense, terms))
            for_dense = errors @ inputs + dense
            for_dense[0] += _DOUBT_OF_RAISING
            prior = (_DEGREES_OF_FREEDOM + 1) * terms / (self._variances + terms**2)
            for_terms = np.bincount(self._terms, errors[self._sentences], len(terms)) + prior
            optimizer.learn_rate = _RATE * (1 - step / _STEPS)
            gradient = np.concatenate([for_dense, for_terms], dtype=np.float32)
            values, _ = optimizer((0, "site"), values, gradient)
            values[0] = max(values[0], 0)
        dense, terms = np.split(values.astype(float), [width])
        return Fit(dense, terms, self._loss(self._shifted(inputs @ dense, terms)))

    def _shifted(self, shifts: NDArray, terms: NDArray) -> NDArray:
        by_term = np.bincount(self._sentences, terms[self._terms], len(shifts))
        return self._logits + shifts + by_term

    def _loss(self, logits: NDArray) -> float:
        highest = np.maximum.reduceat(logits, self._starts)
        return float(self._weights @ np.logaddexp(0, np.where(self._is_toxic, -highest, highest)))

    def _errors(self, logits: NDArray) -> NDArray:
        """Return the loss's gradient. A comment's error is shared among its highest sentences."""
        highest = np.maximum.reduceat(logits, self._starts)
        blame = np.exp((logits - highest[self._owners]) / _SOFTNESS_OF_THE_MAXIMUM)
        errors = self._weights * (sigmoid(highest) - self._is_toxic)
        return (errors / np.add.reduceat(blame, self._starts))[self._owners] * blame
