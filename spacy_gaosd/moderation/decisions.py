"""Moderators' decisions: the queue page's export, the server's feedback, or any labelled table."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from spacy.language import Language

from ..core.errors import InputError, require_known_format
from ..core.messages import counted, escape_controls
from ..core.offsets import Range, merge_ranges
from ..core.posts import text_hash
from ..core.results import Result
from ..formats.comment_files import CommentFile, ReadOptions, open_comments
from ..formats.labels import read_label
from ..formats.records import Record, find_column, matching_names
from ..formats.row_writers import from_spreadsheet_text
from .folders import list_files
from .routing import Router
from .scored_rows import ScoredRow, check_row

# The queue page and the server write these. Version 1 has neither.
DECIDED_AT, VERSION, DECISION_FORMAT = "decided_at", "decision_version", 2
REPEATED, CHANGED = "repeated", "overruled by another decision"
_LABEL_NAMES = ("label", "toxic", "is_toxic", "toxicity", "target")
# The queue page writes these.
_QUEUE_ID, _WEIGHT, _SPANS = "queue_id", "queue_weight", "spans"
_CENTURY = 100 * 365 * 24 * 3600

Item = TypeVar("Item")


class Decision(NamedTuple):
    """A moderator's label for one comment, with any spans that they marked."""

    is_toxic: bool
    ranges: list[Range]
    # How many of its site's comments it stands for. None if it came from the top of a queue.
    weight: float | None
    # In seconds since 1970. For a row that does not say, it goes by when the file was saved.
    time: float
    file: str
    # Identifies the comment across files: its queue id, or else its text's hash.
    comment: str | int


class DecisionReader:
    """Reads a table, or a folder of them, and counts the rows that hold no decision."""

    def __init__(
        self,
        source: str | Path,
        options: ReadOptions,
        label_key: str | None,
        kind: str | None = None,
    ) -> None:
        self._options = options
        self._wanted = [label_key] if label_key else [kind, "label"] if kind else _LABEL_NAMES
        self._files: Sequence[str | Path] = [source]
        self.skipped: Counter[str] = Counter()
        self.skipped_files: dict[str, str] = {}
        if Path(source).is_dir():
            self._files, self.skipped_files = list_files(Path(source), options)

    def read(
        self, read_rows: Callable[[CommentFile], Iterable[ScoredRow]]
    ) -> Iterator[tuple[Result, Decision]]:
        """Yield each labelled row's result and decision. `read_rows` supplies the results."""
        for path in self._files:
            with open_comments(str(path), self._options) as file:
                label = find_column(file.name, file.names, self._wanted, "--label-key")
                saved = Path(path).stat().st_mtime if Path(path).is_file() else 0
                if matching_names(file.names, [_QUEUE_ID]):
                    # An export with no times is older than any that has them.
                    file, saved = (
                        file._replace(records=map(_as_written, file.records)),
                        saved - _CENTURY,
                    )
                table = _Table(str(path), file, label, saved)
                for row in read_rows(file):
                    if decision := table.read(row):
                        yield row.result, decision
                    else:
                        self.skipped[
                            "unlabelled" if row.result.is_scored else row.result.status
                        ] += 1

    def read_texts(
        self, nlp: Language, any_language: bool = False
    ) -> Iterator[tuple[str, Decision]]:
        """Yield each text that the pipeline can read, with its decision, without scoring it."""
        router = Router(nlp, any_language=any_language)

        def check(file: CommentFile) -> Iterator[ScoredRow]:
            for record in file.records:
                row = check_row(record, file.text_keys, nlp.max_length)
                yield row._replace(result=router.check_language(row.result))

        return ((result.text, decision) for result, decision in self.read(check))


class _Table:
    def __init__(self, path: str, file: CommentFile, label: str, saved: float) -> None:
        self._path, self._name, self._label, self._saved = path, file.name, label, saved
        self._columns = {
            name: [*matching_names(file.names, [name]), name][0]
            for name in (_QUEUE_ID, _WEIGHT, _SPANS, DECIDED_AT, VERSION)
        }

    def read(self, row: ScoredRow) -> Decision | None:
        record, text, place = row.record, row.result.text, f"{self._name}, row {row.record.number}"
        cells = {name: record.get(column) for name, column in self._columns.items()}
        digits = re.search("[0-9]{1,9}", str(cells[VERSION]))
        version = int(digits[0]) if digits else 1
        require_known_format(self._name, version, DECISION_FORMAT)
        label = read_label(record.get(self._label), place) if row.result.is_scored else None
        if label is None:
            return None
        is_weighted = self._columns[_WEIGHT] in record.names
        return Decision(
            label,
            _read_spans(cells[_SPANS], text) if label else [],
            _read_weight(cells[_WEIGHT], place) if is_weighted else 1.0,
            _read_time(cells[DECIDED_AT], place) or self._saved,
            self._path,
            # In version 1, an id held only for its own scan.
            str(cells[_QUEUE_ID]).strip() if version > 1 and cells[_QUEUE_ID] else text_hash(text),
        )


def keep_latest(
    decided: Sequence[tuple[Item, Decision]], skipped: Counter[str]
) -> list[tuple[Item, Decision]]:
    """Drop the decisions that a later one, in another file, repeats or changes.

    Exports overlap, so each comment is taken only from the file with its latest decision. One that
    was drawn for a sample keeps that weight, even if it was also at the top of a queue.
    """
    in_order = sorted((decision for _, decision in decided), key=lambda one: one.time)
    latest = {one.comment: one for one in in_order}
    weights = {one.comment: one.weight for one in in_order if one.weight}
    kept = []
    for item, decision in decided:
        if decision.file == (last := latest[decision.comment]).file:
            weight = decision.weight or weights.get(decision.comment)
            kept.append((item, decision._replace(weight=weight)))
        else:
            skipped[REPEATED if decision.is_toxic == last.is_toxic else CHANGED] += 1
    return kept


def describe_skipped(skipped: Counter[str], files: Mapping[str, str] | None = None) -> list[str]:
    """Return a report's lines about skipped rows and files."""
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
    return [
        *([f"Skipped {counted(skipped.total(), 'rows')}: {reasons}."] if skipped else []),
        *(escape_controls(f"Skipped {name}: {why}.") for name, why in (files or {}).items()),
    ]


def _as_written(record: Record) -> Record:
    return record._replace(cells=list(map(from_spreadsheet_text, record.cells)))


def _read_spans(cell: Any, text: str) -> list[Range]:
    """Return the ranges in a `spans` cell, or [] if any of them does not match the text.

    Offsets can slip, as when a spreadsheet changes the text's line ends.
    """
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


def _read_time(cell: Any, place: str) -> float | None:
    word = "" if cell is None else str(cell).strip()
    try:
        time = datetime.fromisoformat(word) if word else None
    except ValueError:
        raise InputError(
            f"{place}: {DECIDED_AT} must be a time such as 2027-01-31T09:00:00Z, not {word[:40]!r}."
        ) from None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else None
