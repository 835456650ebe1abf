"""The plot of toxic comments caught against clean comments flagged."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter
from numpy.typing import NDArray


def draw_trade_off(
    path: Path, scores: NDArray, is_toxic: NDArray[np.bool_], weights: NDArray, chosen: float
) -> None:
    """Save the weighted ROC curve as a PNG, with a dot at the `chosen` threshold."""
    clean, toxic = scores[~is_toxic], scores[is_toxic]
    thresholds, places = np.unique([*scores, -1, chosen], return_inverse=True)
    false_flags, recall = (
        1 - np.bincount(places[:-2], own, len(thresholds)).cumsum() / own.sum()
        for own in (weights * ~is_toxic, weights * is_toxic)
    )
    place = np.searchsorted(thresholds, chosen)
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(false_flags, recall, label=f"{len(clean):,} clean and {len(toxic):,} toxic comments")
    axes.plot(false_flags[place], recall[place], "o", label=f"Flag threshold {chosen:.3f}")
    # Low rates matter most, and a plain log scale has no place for zero.
    axes.set_xscale("symlog", linthresh=1 / len(clean), linscale=0.3)
    axes.set(xlabel="Clean comments flagged", ylabel="Toxic comments flagged")
    axes.set(xlim=(-0.2 / len(clean), 1), ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, format="png", dpi=120)
