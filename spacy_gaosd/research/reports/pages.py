"""Filling a Markdown page's tables, and drawing the plots, from a folder of results."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from ...core.errors import require_choice
from ...formats.outputs import replacing_file
from ..figures import draw_lines
from . import judged, tables
from .groups import Group, Rows

_TABLES = tables.TABLES | judged.TABLES
_REGION = re.compile(
    r"(<!-- table: ([\w-]+) -->[^\S\r\n]*(?:\r\n?|\n)).*?(<!-- end -->)", re.DOTALL
)


def fill_tables(page: str, folder: Path) -> str:
    """Rewrite what lies between each `<!-- table: NAME -->` line and the next `<!-- end -->`."""

    def fill(found: re.Match[str]) -> str:
        require_choice("A table's name", found[2], _TABLES)
        return found[1] + _markdown(_TABLES[found[2]](folder)) + found[3]

    return _REGION.sub(fill, page)


def draw_plots(folder: Path) -> None:
    if groups := tables.list_ablations(folder):
        with replacing_file(folder / "ablations.png") as draft:
            draw_ablations(draft, groups)
    if curves := tables.list_learning_curves(folder):
        labels = {"xlabel": "Training posts", "ylabel": "Test F1"}
        draw_lines(folder / "learning-curves.png", curves, xscale="log", **labels)


def _markdown(rows: Rows) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    return "".join([line(rows[0]), "|" + "---|" * len(rows[0]) + "\n", *map(line, rows[1:])])


def draw_ablations(path: Path, groups: Sequence[Group]) -> None:
    """Plot test F1, with a subplot for each training size. `groups` must be sorted by size."""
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
