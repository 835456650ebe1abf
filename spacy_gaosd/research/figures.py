"""Writing a line chart, or the table behind it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ..formats.comment_files import Record
from ..formats.outputs import replacing_file
from ..formats.row_writers import writing_rows


def draw_lines(path: Path, lines: Mapping[str, Mapping[Any, float]], **settings: str) -> None:
    """Save a line chart as a PNG. `settings` are those of matplotlib's axes, such as xlabel."""
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, points in lines.items():
        axes.plot(list(points), list(points.values()), ".-", label=name)
    axes.set(**settings)
    axes.grid(alpha=0.3)
    if any(lines):
        axes.legend()
    with replacing_file(path) as draft:
        figure.savefig(draft, format="png", dpi=120)


def write_csv(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> None:
    with writing_rows(path, header) as write:
        for number, row in enumerate(rows, start=1):
            write(Record(number, header, list(row)))
