"""Fitting how several models' logits combine into one label, on rows that none has learnt from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from .opinions import Opinions

_FOLDS = 5
_SHRINKAGE = 0.003


class Labels(NamedTuple):
    """What one source's raters said of some rows of the opinions."""

    rows: NDArray[np.int64]
    shares: NDArray[np.float64]


class Mix(NamedTuple):
    """A weight for each logit and for its part above zero, and a shift for each source.

    That part lets one sure head raise the score when the others see nothing of their own kind.
    """

    weights: dict[str, tuple[float, float]]
    shifts: dict[str, float]

    def logits(self, opinions: Opinions) -> NDArray[np.float64]:
        """For every row, without a source's shift."""
        features = _features({name: opinions[name] for name in self.weights})
        return features @ np.ravel(list(self.weights.values()))


def fit_mix(opinions: Opinions, sources: Mapping[str, Labels]) -> Mix:
    """A logistic regression in which each source counts alike.

    No weight is negative. One that were would learn to tell the sources apart, and fail on a new
    site.
    """
    rows, shares = (np.concatenate(own) for own in zip(*sources.values(), strict=True))
    sizes = np.array([len(one.rows) for one in sources.values()])
    owners = np.repeat(np.arange(len(sizes)), sizes)
    own_features, row_weights = _features(opinions)[rows], 1 / sizes[owners] / len(sizes)
    features, count = np.hstack([own_features, np.eye(len(sizes))[owners]]), 2 * len(opinions)

    def loss_and_gradient(values: NDArray) -> tuple[float, NDArray]:
        logits, shrunk = features @ values, values * (np.arange(len(values)) < count)
        loss = row_weights @ (np.logaddexp(0, logits) - shares * logits)
        gradient = (row_weights * (expit(logits) - shares)) @ features
        return loss + _SHRINKAGE * shrunk @ shrunk, gradient + 2 * _SHRINKAGE * shrunk

    bounds = [(0, None)] * count + [(None, None)] * len(sizes)
    values = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    pairs = [(first, second) for first, second in values[:count].reshape(-1, 2).tolist()]
    return Mix(
        dict(zip(opinions, pairs, strict=True)),
        dict(zip(sources, values[count:].tolist(), strict=True)),
    )


def cross_validate(opinions: Opinions, sources: Mapping[str, Labels]) -> NDArray[np.float64]:
    """Each row's logit from a mix that was fitted without that row."""
    folds = np.arange(len(next(iter(opinions.values())))) % _FOLDS
    logits = np.zeros(len(folds))
    for fold in range(_FOLDS):
        others = {name: _without(one, folds[one.rows] == fold) for name, one in sources.items()}
        mix, is_own = fit_mix(opinions, others), folds == fold
        # With a shift, the folds' logits are on one scale.
        logits[is_own] = mix.logits(opinions)[is_own] + np.mean(list(mix.shifts.values()))
    return logits


def _without(labels: Labels, is_left_out: NDArray[np.bool_]) -> Labels:
    return Labels(labels.rows[~is_left_out], labels.shares[~is_left_out])


def _features(opinions: Opinions) -> NDArray[np.float64]:
    columns: Sequence[NDArray] = [
        part for own in opinions.values() for part in (own, np.logaddexp(0, own))
    ]
    return np.column_stack(columns)
