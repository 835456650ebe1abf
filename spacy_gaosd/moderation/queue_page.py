"""One offline page on which a moderator decides about comments. Its files are in `page/`."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from ..core.posts import KINDS, is_toxic
from ..formats.files import replacing_file
from ..formats.records import Record, cell_as_text, unique_keys
from ..formats.threads import without_replies
from .scored_rows import ScoredRow
from .selection import Sample, Worst

_MOST_CHARACTERS = 1_000_000
_DEEPEST = 8


class QueuePage:
    def __init__(self, source: str, selection: Worst | Sample) -> None:
        self._source, self._selection = source, selection
        # A browser keeps decisions under this, so they come back only to the same comments.
        self._digest = hashlib.sha256(ascii([source, type(selection).__name__]).encode())

    def add(self, row: ScoredRow) -> None:
        if row.replies:
            # Each reply has a row of its own on the page.
            own = without_replies(_without_text(row), [one.steps for one in row.replies])
            comments = [ScoredRow(own, [], row.result), *row.replies]
        else:
            comments = [row]
        for comment in comments:
            self._digest.update(ascii([comment.result.text, comment.record.unread]).encode())
            self._selection.add(comment)

    @contextmanager
    def saving(self, path: Path) -> Iterator[None]:
        """Write the page when the block ends. A path that cannot be written fails at its start."""
        with (
            replacing_file(path) as draft,
            draft.open("w", encoding="utf-8", errors="replace") as file,
        ):
            yield
            environment = Environment(loader=PackageLoader(__package__, "page"), autoescape=True)
            environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
            scanned = self._selection.seen
            rows = [_describe(*chosen) for chosen in self._selection.chosen()]
            page = environment.get_template("queue.html").render(
                source=self._source,
                is_sample=isinstance(self._selection, Sample),
                scanned=scanned,
                held=len(rows),
                kinds=KINDS,
                data={
                    "scan": f"q{self._digest.hexdigest()[:12]}",
                    "scanned": scanned,
                    "rows": rows,
                },
            )
            file.write(page)


def _without_text(row: ScoredRow) -> Record:
    return row.record.with_values(dict.fromkeys(map(row.record.steps, row.cell_ranges)))


def _describe(place: int, row: ScoredRow, weight: float | None) -> dict[str, Any]:
    record, result = _without_text(row), row.result
    named = zip(unique_keys(record.names), record.cells, strict=True)
    status = f"{'' if result.scores else 'not scored: '}{result.status.replace('_', ' ')}"
    kinds = {span.type for span in result.spans}
    kinds.update(kind for kind in KINDS if is_toxic(result.scores.get(kind, 0)))
    return {
        "id": place,
        "number": record.number,
        "text": _cut(" ".join([result.text, *record.unread])),
        "score": round(result.score, 4) if result.scores else None,
        "status": "" if result.is_scored else status,
        "flagged": result.is_flagged,
        "kinds": sorted(kinds),
        "spans": [[start, end, kind, round(score, 2)] for start, end, score, kind in result.spans],
        "cells": [pair for name, cell in named for pair in _list_cells(name, cell)],
        "weight": weight and round(weight, 4),
    }


def _list_cells(name: str, cell: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(cell, dict) and depth < _DEEPEST:
        for key, member in cell.items():
            yield from _list_cells(f"{name}.{key}", member, depth + 1)
    elif text := cell_as_text(cell):
        yield name, _cut(text)


def _cut(text: str) -> str:
    if (over := len(text) - _MOST_CHARACTERS) > 0:
        return f"{text[:_MOST_CHARACTERS]} [and {over:,} more characters]"
    return text
