"""One offline page on which a moderator decides about comments. Its files are in `page/`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from ..core.posts import KINDS, is_toxic
from ..formats.outputs import replacing_file
from ..formats.records import Record, cell_as_text, unique_keys
from ..formats.threads import without_replies
from .scored_rows import ScoredRow
from .selection import Sample, Worst

_MOST_CHARACTERS = 1_000_000
_DEEPEST = 8
_NAME_OF_AN_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|guid))$|[a-z]I[dD]$")
_COUNT = re.compile(r"-?\d{1,6}(\.\d+)?")


class QueuePage:
    """Collects a scan's rows, and writes the selected ones as an HTML page."""

    def __init__(self, source: str, selection: Worst | Sample, flag_threshold: float) -> None:
        self._source, self._selection, self._flag_threshold = source, selection, flag_threshold
        # Version 1 of the stored and exported decisions named a row by this and its place.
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
            _give_ids(rows)
            page = environment.get_template("queue.html").render(
                source=self._source,
                is_sample=isinstance(self._selection, Sample),
                scanned=scanned,
                held=len(rows),
                kinds=KINDS,
                data={
                    "scan": f"q{self._digest.hexdigest()[:12]}",
                    "scanned": scanned,
                    "threshold": round(self._flag_threshold, 4),
                    "rows": rows,
                },
            )
            file.write(page)


def _give_ids(rows: list[dict[str, Any]]) -> None:
    """Give each row an id from its comment, so that a decision carries over to later exports.

    The id hashes the text and the row's own ids or, if it has none, its other cells. Counts are
    left out, since likes and row numbers change from one export to the next.
    """
    copies = Counter[str]()
    for row in sorted(rows, key=lambda row: row["place"]):
        ids = [cell for name, cell in row["cells"] if _NAME_OF_AN_ID.search(name)]
        others = [cell for _, cell in row["cells"] if not _COUNT.fullmatch(cell)]
        comment = hashlib.sha256(ascii([row["text"], sorted(ids or others)]).encode()).hexdigest()
        row["id"] = f"c{comment[:16]}-{copies[comment]}"
        copies[comment] += 1


def _without_text(row: ScoredRow) -> Record:
    return row.record.with_values(dict.fromkeys(map(row.record.steps, row.cell_ranges)))


def _describe(place: int, row: ScoredRow, weight: float | None) -> dict[str, Any]:
    record, result = _without_text(row), row.result
    named = zip(unique_keys(record.names), record.cells, strict=True)
    status = f"{'' if result.scores else 'not scored: '}{result.status.replace('_', ' ')}"
    kinds = {span.type for span in result.spans}
    kinds.update(kind for kind in KINDS if is_toxic(result.scores.get(kind, 0)))
    return {
        "place": place,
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
