"""The plot of each ablation's test F1."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from .comparing import Group


def draw_ablations(path: Path, groups: Sequence[Group]) -> None:
    """A panel for each size, on one scale. The groups come sorted by size."""
    sizes = [list(own) for _, own in groupby(groups, lambda group: group.train_size)]
    figure = Figure(figsize=(6.4, 0.8 + 0.3 * (len(groups) + len(sizes))), layout="constrained")
    panels = figure.subplots(
        len(sizes), sharex=True, squeeze=False, height_ratios=list(map(len, sizes))
    )[:, 0]
    for axes, own in zip(panels, sizes, strict=True):
        for row, group in enumerate(own):
            f1s = [100 * value for value in group.values("scores")]
            axes.plot(f1s, [row] * len(f1s), "o", color="tab:blue", alpha=0.5)
            axes.plot(fmean(f1s), row, "|", color="black", markersize=14, markeredgewidth=2)
        axes.set_yticks(range(len(own)), [group.system for group in own])
        axes.set_ylim(len(own) - 0.5, -0.5)
        axes.set_title(f"{own[0].train_size:,} training posts", loc="left", fontsize="medium")
        axes.grid(axis="x", alpha=0.3)
    panels[-1].set_xlabel("Test F1: a dot for each seed, and a bar at their mean")
    figure.savefig(path, format="png", dpi=120)
