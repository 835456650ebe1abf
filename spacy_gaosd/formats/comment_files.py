"""A site's file of comments, read a row at a time."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..core.errors import InputError
from .files import reading_text
from .tables import Row, list_names, read_rows

STANDARD_INPUT = "-"
TEXT_NAMES = ("text", "comment", "comment_text", "body", "message")
FORMATS = ("csv", "tsv", "tsv-unquoted", "jsonl", "xlsx", "lines")
FORMAT_BY_SUFFIX = {
    ".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".xlsx": "xlsx",
    ".txt": "lines",
}  # fmt: skip
_ROWS_TO_FIND_NAMES_IN = 100


class ReadOptions(NamedTuple):
    text_key: str | None = None
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


class Record(NamedTuple):
    number: int
    names: Sequence[str]
    cells: Sequence[Any]
    # What fits under no name: a line that is not a JSON object, or cells past the header's end.
    unread: Sequence[str] = ()

    def get(self, name: str) -> Any:
        return self.cells[self.names.index(name)] if name in self.names else None


class CommentFile(NamedTuple):
    name: str
    names: Sequence[str]  # In JSON Lines, the keys of the first rows.
    has_header: bool  # Whether every record has exactly those names.
    text_key: str
    records: Iterator[Record]
    stream: BinaryIO
    is_streamed: bool  # Whether the stream's position shows how many of the records were read.


@contextmanager
def open_comments(source: str | Path, options: ReadOptions) -> Iterator[CommentFile]:
    is_piped = source == STANDARD_INPUT
    name = "Standard input" if is_piped else str(source)
    with ExitStack() as stack:
        stream = sys.stdin.buffer if is_piped else stack.enter_context(Path(source).open("rb"))
        kind = _choose_format(name, options.format or ("lines" if is_piped else None))
        lines = stack.enter_context(reading_text(stream, name, options.encoding))
        wanted = (options.text_key,) if options.text_key else TEXT_NAMES
        if kind == "lines":
            names: Sequence[str] = [wanted[0]]
            records: Iterator[Record] = (
                Record(number, names, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1)
            )
        elif kind == "jsonl":
            names, records = _peek_at_names(_read_json_lines(lines), name)
        elif kind == "xlsx":
            from .workbooks import read_sheet

            rows = read_sheet(stream.read(), name, options.sheet)
            names, records = _under_header(rows, name, wanted)
        else:
            delimiters = ",;\t" if kind == "csv" else "\t"
            rows = read_rows(lines, name, delimiters=delimiters, has_quotes=kind != "tsv-unquoted")
            names, records = _under_header(rows, name, wanted)
        text_key = find_column(name, names, wanted, "--text-key")
        is_streamed = kind != "xlsx" and stream.seekable()
        yield CommentFile(name, names, kind != "jsonl", text_key, records, stream, is_streamed)


def find_column(file: str, names: Sequence[str], wanted: Sequence[str], flag: str) -> str:
    exact = [name for name in names if [name] == list(wanted)]
    found = exact or matching_names(names, wanted)
    if len(found) > 1:
        raise InputError(f"{file} has the columns {list_names(found)}. Choose one with {flag}.")
    if not found:
        raise InputError(
            f"{file} has no column named {' or '.join(wanted)}. It has {list_names(names)}. "
            f"Name the right one with {flag}."
        )
    return found[0]


def matching_names(names: Iterable[str], wanted: Sequence[str]) -> list[str]:
    plain = {name.strip().lower().replace(" ", "_") for name in wanted}
    return [name for name in names if name.strip().lower().replace(" ", "_") in plain]


def _choose_format(name: str, given: str | None) -> str:
    kind = given or FORMAT_BY_SUFFIX.get(Path(name).suffix.lower())
    if kind not in FORMATS:
        problem = f"There is no format {given!r}" if given else f"Cannot tell what {name} is"
        raise InputError(f"{problem}. Give --format as one of {', '.join(FORMATS)}.")
    return kind


def _under_header(
    rows: Iterator[Row], file: str, wanted: Sequence[str]
) -> tuple[list[str], Iterator[Record]]:
    _, header = next(rows, (0, []))
    if not header:
        raise InputError(f"{file} is empty.")
    if not matching_names(header, wanted):
        for number, cells in islice(rows, 10):
            # A title does not show the delimiter, so the header may have come as one cell.
            parts = ";".join(cells).replace("\t", ";").replace('"', "").split(";")
            if matching_names(parts, wanted):
                raise InputError(
                    f"{file}: the header must be the first row, but row {number} looks like it. "
                    "Delete the title above it."
                )
    width = len(header)

    def records() -> Iterator[Record]:
        for number, cells in rows:
            unread = cells[width:] if "".join(cells[width:]).strip() else ()
            yield Record(number, header, [*cells[:width], *[None] * (width - len(cells))], unread)

    return header, records()


def _read_json_lines(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, start=1):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if isinstance(row, dict):
            yield Record(number, list(row), list(row.values()))
        elif line.strip():
            yield Record(number, [], [], [line.rstrip("\r\n")])


def _peek_at_names(records: Iterator[Record], file: str) -> tuple[list[str], Iterator[Record]]:
    first = list(islice(records, _ROWS_TO_FIND_NAMES_IN))
    if not any(record.names for record in first):
        raise InputError(f"{file} is not JSON Lines, which has a JSON object on each line.")
    names = dict.fromkeys(name for record in first for name in record.names)
    return list(names), chain(first, records)
