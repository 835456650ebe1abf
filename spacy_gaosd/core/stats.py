"""Statistics: shares, means and AUCs, with 95% intervals."""

from collections.abc import Collection, Iterable, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RESAMPLES = 2000
_Z = NormalDist().inv_cdf(0.975)


class Rate(NamedTuple):
    """A proportion, kept as a count of hits out of a total."""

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
        """The 95% Wilson interval, which stays accurate near 0 and 1."""
        return _wilson(self.hits, self.total) if self.total else (0.0, 1.0)

    def to_json(self) -> dict[str, Any]:
        return {"share": self.share, "interval": list(self.interval), **self._asdict()}

    def __str__(self) -> str:
        if self.share is None:
            return "none to count"
        low, high = self.interval
        return f"{self.share:.1%} ({low:.1%} to {high:.1%}; {self.hits:,} of {self.total:,})"


class WeightedRate(NamedTuple):
    """A rate from a sample with unequal chances of being drawn. The counts are unweighted."""

    hits: int
    total: int
    share: float | None
    interval: tuple[float, float]

    def __str__(self) -> str:
        return Rate.__str__(self)  # type: ignore[arg-type]


def weighted_rate(outcomes: NDArray[np.bool_], weights: NDArray) -> Rate | WeightedRate:
    """Return the weighted share of true outcomes, or a plain `Rate` if all weights are equal."""
    if len(set(weights)) < 2:
        return Rate.of(outcomes)
    shares = weights / weights.sum()
    share = float(shares @ outcomes)
    # Wilson's interval at the effective size: that of an unweighted sample with the same variance.
    variance = float(shares**2 @ (outcomes - share) ** 2)
    size = share * (1 - share) / variance if 0 < outcomes.mean() < 1 else 1 / float(shares @ shares)
    return WeightedRate(*Rate.of(outcomes), share, _wilson(min(1, share) * size, size))


def _wilson(hits: float, total: float) -> tuple[float, float]:
    centre, widened = hits + _Z**2 / 2, total + _Z**2
    margin = _Z * (hits * (1 - hits / total) + _Z**2 / 4) ** 0.5
    return max(0.0, (centre - margin) / widened), min(1.0, (centre + margin) / widened)


class Mean(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, values: ArrayLike) -> "Mean":
        """Return the mean, with a bootstrap interval that resamples both posts and seeds.

        `values` has one value for each post, or a row of them for each seed. Given differences on
        the same posts, this is the paired bootstrap.
        """
        from scipy.stats import bootstrap  # The light install has no SciPy, and needs only rates.

        table = np.atleast_2d(np.asarray(values))
        low, high = bootstrap(
            # SciPy needs at least two items in each sample, so a lone seed or post is repeated.
            [np.arange(max(2, size)) % size for size in table.shape],
            lambda seeds, posts: table[seeds][:, posts].mean(),
            n_resamples=_RESAMPLES,
            batch=100,
            method="percentile",
            rng=0,
        ).confidence_interval
        return cls(float(table.mean()), (float(low), float(high)))

    @classmethod
    def normal(cls, *samples: NDArray) -> "Mean":
        """Return the samples' common mean, with a normal interval from their summed variances."""
        mean = float(samples[0].mean())
        margin = _Z * sum(float(one.var()) / max(1, len(one) - 1) for one in samples) ** 0.5
        return cls(mean, (mean - margin, mean + margin))

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value, "interval": list(self.interval)}

    def __str__(self) -> str:
        low, high = self.interval
        return f"{100 * self.value:z.1f} ({100 * low:z.1f} to {100 * high:z.1f})"


def measure_auc(scores: NDArray, is_toxic: NDArray[np.bool_]) -> float:
    """Return the ROC AUC."""
    return float(_share_below(scores[is_toxic], scores[~is_toxic]).mean())


def change_in_auc(
    before: NDArray, after: NDArray, is_toxic: NDArray[np.bool_], folds: ArrayLike = 0
) -> Mean:
    """Return the change in ROC AUC from `before` to `after`, with DeLong's paired interval.

    A comment is ranked only against those of its own fold, as each fold has its own model.
    """
    members = np.unique(folds)[:, None] == np.broadcast_to(folds, is_toxic.shape)
    if not (mixed := [own for own in members if 0 < is_toxic[own].mean() < 1]):
        return Mean(0.0, (-1.0, 1.0))

    def changes(side: NDArray[np.bool_]) -> NDArray:
        old, new = (
            np.concatenate([_share_below(one[own & side], one[own & ~side]) for own in mixed])
            for one in (before, after)
        )
        return new - old

    return Mean.normal(changes(is_toxic), -changes(~is_toxic))


def change_in_f1(
    before: NDArray[np.bool_], after: NDArray[np.bool_], is_toxic: NDArray[np.bool_]
) -> Mean:
    """Return the change in F1 between two sets of flags, with a paired bootstrap interval."""
    rows, counts = np.unique([before, after, is_toxic], axis=1, return_counts=True)
    draws = np.random.default_rng(0).multinomial(counts.sum(), counts / counts.sum(), _RESAMPLES)
    old, new = (measure_flags_f1(own, rows[2], np.vstack([counts, draws])) for own in rows[:2])
    changes = new - old
    low, high = np.quantile(changes[1:], [0.025, 0.975]).tolist()
    return Mean(float(changes[0]), (low, high))


def measure_flags_f1(flags: NDArray, is_toxic: NDArray, counts: NDArray | int = 1) -> NDArray:
    """Return the flags' F1. `counts` weights the comments, and each row of it gives one F1."""
    hits, total = counts * (flags & is_toxic), counts * (flags.astype(int) + is_toxic)
    return 2 * hits.sum(-1) / np.maximum(1, total.sum(-1))


def _share_below(scores: NDArray, others: NDArray) -> NDArray:
    """Return the share of `others` that is below each score. A tie counts as a half."""
    others = np.sort(others)
    return (others.searchsorted(scores) + others.searchsorted(scores, "right")) / 2 / len(others)


def figures_to_json(figures: Any) -> Any:
    """Convert each `Rate` and `Mean` in nested dictionaries to its JSON form."""
    if isinstance(figures, Rate | Mean):
        return figures.to_json()
    if isinstance(figures, dict):
        return {name: figures_to_json(figure) for name, figure in figures.items()}
    return figures


Item = TypeVar("Item")


def evenly_spaced(posts: Sequence[Item], most: int) -> list[Item]:
    count = min(len(posts), most)
    return [posts[index * len(posts) // count] for index in range(count)]
