"""Moderators' decisions: the queue page's export, the server's feedback, or any labelled table."""

import json
from collections import Counter
from typing import Any, NamedTuple

from ..core.errors import InputError, counted
from ..core.offsets import Range, merge_ranges
from ..formats.comment_files import CommentFile
from ..formats.labels import read_label
from ..formats.records import Record, find_column, matching_names
from ..formats.row_writers import from_spreadsheet_text
from .scored_rows import ScoredRow

_LABEL_NAMES = ("label", "toxic", "is_toxic", "toxicity", "target")
# The queue page writes these.
_QUEUE_ID, _WEIGHT, _SPANS = "queue_id", "queue_weight", "spans"


class Decision(NamedTuple):
    is_toxic: bool
    ranges: list[Range]
    # How many of its site's comments it stands for. None if it came from the top of a queue.
    weight: float | None


class DecisionReader:
    """Counts the rows that hold no decision."""

    def __init__(self, file: CommentFile, label_key: str | None, kind: str | None = None) -> None:
        wanted = [label_key] if label_key else [kind, "label"] if kind else _LABEL_NAMES
        self._column = find_column(file.name, file.names, wanted, "--label-key")
        self._weight, self._spans = (
            [*matching_names(file.names, [name]), name][0] for name in (_WEIGHT, _SPANS)
        )
        is_from_queue = matching_names(file.names, [_QUEUE_ID])
        records = map(_as_written, file.records) if is_from_queue else file.records
        self.file = file._replace(records=records)
        self.skipped: Counter[str] = Counter()

    def read(self, row: ScoredRow) -> Decision | None:
        record, result = row.record, row.result
        place = f"{self.file.name}, row {record.number}"
        label = read_label(record.get(self._column), place) if result.is_scored else None
        if label is None:
            self.skipped["unlabelled" if result.is_scored else result.status] += 1
            return None
        ranges = _read_spans(record.get(self._spans), result.text) if label else []
        is_weighted = self._weight in record.names
        weight = _read_weight(record.get(self._weight), place) if is_weighted else 1.0
        return Decision(label, ranges, weight)


def describe_skipped(skipped: Counter[str]) -> list[str]:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
    return [f"Skipped {counted(skipped.total(), 'rows')}: {reasons}."] if skipped else []


def _as_written(record: Record) -> Record:
    return record._replace(cells=list(map(from_spreadsheet_text, record.cells)))


def _read_spans(cell: Any, text: str) -> list[Range]:
    """None of them if any has slipped, as when a spreadsheet changes the text's line ends."""
    try:
        spans = json.loads(cell) if isinstance(cell, str) else cell
        ranges = [(span["start"], span["end"]) for span in spans]
        fits = all(
            0 <= start < end <= len(text) and span.get("text") in (None, text[start:end])
            for span, (start, end) in zip(spans, ranges, strict=True)
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return []
    return merge_ranges(ranges) if fits else []


def _read_weight(cell: Any, place: str) -> float | None:
    word = "" if cell is None else str(cell).strip().replace(",", ".")
    try:
        if not word or 0 < float(word) < float("inf"):
            return float(word) if word else None
    except ValueError:
        pass
    raise InputError(f"{place}: {_WEIGHT} must be a number above 0, not {word[:40]!r}.")
