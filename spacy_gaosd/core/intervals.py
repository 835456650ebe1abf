"""Shares and means, with 95% intervals."""

from collections.abc import Collection, Iterable
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000
_Z = NormalDist().inv_cdf(0.975)


class Rate(NamedTuple):
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[object]) -> "Rate":
        hits = [bool(outcome) for outcome in outcomes]
        return cls(sum(hits), len(hits))

    @classmethod
    def pooled(cls, rates: Collection["Rate"]) -> "Rate":
        return cls(sum(rate.hits for rate in rates), sum(rate.total for rate in rates))

    @property
    def share(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which holds up near 0 and 1."""
        if not self.total:
            return 0.0, 1.0
        centre, total = self.hits + _Z**2 / 2, self.total + _Z**2
        margin = _Z * (self.hits * (1 - self.hits / self.total) + _Z**2 / 4) ** 0.5
        return max(0.0, (centre - margin) / total), min(1.0, (centre + margin) / total)

    def to_json(self) -> dict[str, Any]:
        return {"share": self.share, "interval": list(self.interval), **self._asdict()}

    def __str__(self) -> str:
        if self.share is None:
            return "none to count"
        low, high = self.interval
        return f"{self.share:.1%} ({low:.1%} to {high:.1%}; {self.hits:,} of {self.total:,})"


class Mean(NamedTuple):
    value: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, values: ArrayLike) -> "Mean":
        """Of a value for each post, or a row of them for each seed. The bootstrap redraws both.

        Given differences on the same posts, this is the paired bootstrap.
        """
        from scipy.stats import bootstrap  # The light install has no SciPy, and needs only rates.

        table = np.atleast_2d(np.asarray(values))
        low, high = bootstrap(
            # SciPy wants two of each, and a lone seed or post may as well be drawn twice.
            [np.arange(max(2, size)) % size for size in table.shape],
            lambda seeds, posts: table[seeds][:, posts].mean(),
            n_resamples=_RESAMPLES,
            batch=100,
            method="percentile",
            rng=0,
        ).confidence_interval
        return cls(float(table.mean()), (float(low), float(high)))

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value, "interval": list(self.interval)}

    def __str__(self) -> str:
        low, high = self.interval
        return f"{100 * self.value:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def figures_to_json(figures: Any) -> Any:
    """Convert each rate and mean in nested dictionaries."""
    if isinstance(figures, Rate | Mean):
        return figures.to_json()
    if isinstance(figures, dict):
        return {name: figures_to_json(figure) for name, figure in figures.items()}
    return figures
