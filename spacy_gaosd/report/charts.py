"""A plain line chart."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ..files import replacing_file


def draw_lines(path: Path, lines: Mapping[str, Mapping[Any, float]], **settings: str) -> None:
    """`settings` are those of matplotlib's axes, such as xlabel."""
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
