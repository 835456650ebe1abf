"""One offline page of the worst comments, for a moderator to work through."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader

from ..core.posts import SPAN_TYPES
from ..core.results import Result, ToxicSpan
from ..formats.comment_files import Record
from ..formats.files import replacing_file

MOST_ROWS = 5000
_MOST_CHARACTERS = 4000
_CONTEXT = 150
_MOST_CELLS = 8


class Stretch(NamedTuple):
    text: str
    type: str = ""  # Empty outside a span.
    score: float = 0.0


class QueuePage:
    """Keeps only the rows that it will show."""

    def __init__(self, source: str, flag_threshold: float) -> None:
        self._facts = {"source": source, "flag_threshold": flag_threshold}
        self._worst: list[tuple[float, int, dict[str, Any]]] = []
        self._rows = 0

    def __len__(self) -> int:
        return len(self._worst)

    def add(self, record: Record, text_key: str, result: Result) -> None:
        self._rows += 1
        text = result.text
        # A comment that could not be scored needs a person most of all, unless there is none.
        rank = result.score if result.scores else 2.0 if text.strip() or record.unread else -1.0
        if len(self._worst) == MOST_ROWS:
            if rank <= self._worst[0][0]:
                return
            heapq.heappop(self._worst)
        cells = zip(record.names, record.cells, strict=True)
        others = [
            (name[:40], str(cell)[:80])
            for name, cell in cells
            if name != text_key and cell not in (None, "")
        ]
        entry = {
            "number": record.number,
            "status": result.status,
            "has_scores": bool(result.scores),
            "rank": max(rank, 0),
            "is_flagged": result.is_flagged,
            "cells": others[:_MOST_CELLS],
            "stretches": _excerpt(" ".join([text, *record.unread]), result.spans),
            "is_cut": len(text) > _MOST_CHARACTERS,
        }
        heapq.heappush(self._worst, (rank, -self._rows, entry))

    @contextmanager
    def saving(self, path: Path) -> Iterator[None]:
        """Write the page when the block ends. A path that cannot be written fails at its start."""
        with (
            replacing_file(path) as draft,
            draft.open("w", encoding="utf-8", errors="replace") as file,
        ):
            yield
            environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
            entries = [entry for *_, entry in sorted(self._worst, reverse=True)]
            page = environment.get_template("queue_page.html")
            file.write(page.render(self._facts, entries=entries, rows=self._rows, types=SPAN_TYPES))


def _excerpt(text: str, spans: Sequence[ToxicSpan]) -> list[Stretch]:
    """Of a long comment, show the spans and what is around them."""
    is_long = len(text) > _MOST_CHARACTERS
    stretches, done, shown = [], 0, 0
    for start, end, score, kind in spans:
        if is_long and shown > _MOST_CHARACTERS:
            break
        before = _shorten(text[done:start]) if is_long else text[done:start]
        stretches += [Stretch(before), Stretch(text[start:end][:_MOST_CHARACTERS], kind, score)]
        done, shown = end, shown + len(before) + end - start
    return [*stretches, Stretch(_shorten(text[done:]) if is_long else text[done:])]


def _shorten(text: str) -> str:
    return text if len(text) <= 2 * _CONTEXT else f"{text[:_CONTEXT]} […] {text[-_CONTEXT:]}"
