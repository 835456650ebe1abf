"""Filling a Markdown page's tables, and drawing the plots, from a folder of results."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import InputError
from ..files import replacing_file
from ..report.charts import draw_lines
from . import system_tables, tables
from .cells import Rows
from .plot import draw_ablations

_REGION = re.compile(
    r"(<!-- table: ([\w-]+) -->[^\S\r\n]*(?:\r\n?|\n)).*?(<!-- end -->)", re.DOTALL
)
_TABLES: dict[str, Callable[[Path], Rows]] = {
    "ablations": tables.ablations,
    "devs-threshold": tables.by_devs_threshold,
    "costs": tables.costs,
    "record": tables.record_attempts,
    "reward-check": tables.reward_check,
    "detector": tables.detector,
    "systems": system_tables.systems,
    "word-rules": system_tables.word_rules,
    "thresholds": system_tables.thresholds,
    "learning-curves": system_tables.learning_curves,
}


def fill_tables(page: str, folder: Path) -> str:
    """Rewrite what lies between each `<!-- table: NAME -->` line and the next `<!-- end -->`."""

    def fill(found: re.Match[str]) -> str:
        if found[2] not in _TABLES:
            raise InputError(f"There is no table {found[2]!r}. There are: {', '.join(_TABLES)}.")
        return found[1] + _markdown(_TABLES[found[2]](folder)) + found[3]

    return _REGION.sub(fill, page)


def draw_plots(folder: Path) -> None:
    if groups := tables.list_ablations(folder):
        with replacing_file(folder / "ablations.png") as draft:
            draw_ablations(draft, groups)
    if curves := system_tables.list_learning_curves(folder):
        labels = {"xlabel": "Training posts", "ylabel": "Test F1"}
        draw_lines(folder / "learning-curves.png", curves, xscale="log", **labels)


def _markdown(rows: Rows) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    return "".join([line(rows[0]), "|" + "---|" * len(rows[0]) + "\n", *map(line, rows[1:])])
