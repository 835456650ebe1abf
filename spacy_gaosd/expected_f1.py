"""Choosing the words that give a text the best character F1, on average over its likely golds."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

# Every subset of this many of a text's highest units is tried as the gold.
_CANDIDATES = 8
_SUBSETS = [np.array(list(product([0, 1], repeat=size))) for size in range(_CANDIDATES + 1)]
# Gold needs two raters, so its odds are about the square of one rater's.
_RATERS = 2
_NEAR_ZERO = 1e-9


def mark_by_expected_f1(
    probabilities: NDArray[np.float64], lengths: NDArray[np.int64], threshold: float
) -> NDArray[np.bool_]:
    """Which of one text's units to mark, if any.

    A unit that scores `threshold` is as likely to be gold as not, whatever the others are.
    """
    ranked = np.argsort(-probabilities, kind="stable")[:_CANDIDATES]
    log_odds = logit(np.append(probabilities[ranked], threshold).clip(_NEAR_ZERO, 1 - _NEAR_ZERO))
    chances = expit(_RATERS * (log_odds[:-1] - log_odds[-1]))
    count = int(expected_f1s(chances, lengths[ranked]).argmax())
    is_marked = (probabilities >= threshold) & (count == _CANDIDATES)
    is_marked[ranked[:count]] = True
    return is_marked


def expected_f1s(chances: NDArray[np.float64], lengths: NDArray[np.int64]) -> NDArray[np.float64]:
    """The mean F1 of marking none of the units, the first, the first two, and so on."""
    golds = _SUBSETS[len(chances)]
    weights = np.where(golds, chances, 1 - chances).prod(1)
    found = (golds * lengths).cumsum(1)
    sizes = (golds @ lengths)[:, None] + lengths.cumsum()
    return np.array([weights[0], *(weights @ (2 * found / sizes.clip(min=1)))])
