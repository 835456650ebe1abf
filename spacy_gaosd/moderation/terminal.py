"""Comments in a terminal."""

import typer

from ..core.messages import escape_controls
from ..core.results import Result

_MARGIN = 14


def print_comment(result: Result) -> None:
    """Print a comment and its score. Spans get brackets as well as colour, which pipes lose."""
    text = result.text
    if not (result.is_scored or result.is_flagged):
        typer.echo(f"{result.status:{_MARGIN - 1}} {as_text(text[:200])}".rstrip())
        return
    parts, done = [], 0
    for start, end in result.ranges:
        span = typer.style(f"[{as_text(text[start:end])}]", fg="red", bold=True)
        parts += [as_text(text[done:start]), span]
        done = end
    label = f"{result.score:.2f} {'flagged' if result.is_flagged else ''}"
    note = "" if result.is_scored else f" ({result.status})"
    typer.echo("".join([f"{label:{_MARGIN}}", *parts, as_text(text[done:]), note]))


def as_text(text: str) -> str:
    """Escape control characters and indent later lines, so a comment cannot fake another row."""
    return escape_controls(text.replace("\r\n", "\n")).replace("\n", "\n" + " " * _MARGIN)
