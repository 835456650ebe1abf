"""Shares and means, with 95% intervals."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

_RESAMPLES = 2000


class Rate(NamedTuple):
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[object]) -> "Rate":
        hits = [bool(outcome) for outcome in outcomes]
        return cls(sum(hits), len(hits))

    @property
    def share(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which holds up near 0 and 1."""
        if not self.total:
            return 0.0, 1.0
        low, high = binomtest(self.hits, self.total).proportion_ci(method="wilson")
        return float(low), float(high)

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
    def of(cls, values: Sequence[float]) -> "Mean":
        """By the bootstrap. Given differences on the same posts, this is the paired bootstrap."""
        rng, array = np.random.default_rng(0), np.array(values)
        means = [rng.choice(array, len(array)).mean() for _ in range(_RESAMPLES)]
        low, high = np.quantile(means, [0.025, 0.975]).tolist()
        return cls(float(array.mean()), (low, high))

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value, "interval": list(self.interval)}

    def __str__(self) -> str:
        low, high = self.interval
        return f"{100 * self.value:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def to_json(figures: Any) -> Any:
    """Convert each rate and mean in nested dictionaries."""
    if isinstance(figures, Rate | Mean):
        return figures.to_json()
    if isinstance(figures, dict):
        return {name: to_json(figure) for name, figure in figures.items()}
    return figures
