"""A site's file of comments, read a row at a time."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..core.errors import InputError
from .files import reading_text
from .json_rows import as_record, list_paths, read_json_lines, read_json_values, rows_inside
from .limits import LONGEST_ROW, require_row_size
from .parquet import read_parquet
from .records import MissingColumn, Record, find_column, matching_names, without_number
from .stray_quotes import read_doubting_quotes
from .streams import Pipe, unzipped
from .tables import DELIMITERS, Row, read_rows

STANDARD_INPUT = "-"
TEXT_NAMES = ("text", "comment", "comment_text", "body", "message")
FORMATS = (
    "csv", "csv-quoted", "csv-unquoted", "tsv", "tsv-unquoted", "json", "jsonl", "parquet", "xlsx",
    "lines",
)  # fmt: skip
FORMAT_BY_SUFFIX = {
    ".csv": "csv", ".tsv": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl",
    ".parquet": "parquet", ".xlsx": "xlsx", ".txt": "lines",
}  # fmt: skip
_OF_OBJECTS = {"json": "JSON with objects", "jsonl": "JSON Lines", "parquet": "a table with rows"}
_READ_WHOLE = ("json", "parquet", "xlsx")
_ROWS_TO_FIND_NAMES_IN = 100
_ROWS_TO_FIND_HEADER_IN = 10

TextKeys = str | Sequence[str] | None


class ReadOptions(NamedTuple):
    text_key: TextKeys = None
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


class CommentFile(NamedTuple):
    name: str
    names: Sequence[str]  # In JSON, the keys of the first rows.
    has_header: bool  # Whether every record has exactly those names.
    text_keys: Sequence[str]
    records: Iterator[Record]
    stream: BinaryIO
    is_streamed: bool  # Whether the stream's position shows how many of the records were read.
    is_idle: Callable[[], bool]  # Whether the next record may be long in coming.


@contextmanager
def open_comments(source: str | Path, options: ReadOptions) -> Iterator[CommentFile]:
    is_piped = source == STANDARD_INPUT
    name = "Standard input" if is_piped else str(source)
    given = [options.text_key] if isinstance(options.text_key, str) else options.text_key or []
    wanted: list[Sequence[str]] = [[key] for key in dict.fromkeys(given) if key] or [TEXT_NAMES]
    with ExitStack() as stack:
        stream = sys.stdin.buffer if is_piped else stack.enter_context(Path(source).open("rb"))
        kind = _choose_format(name, options.format or ("lines" if is_piped else None))
        pipe = None if stream.seekable() else Pipe(stream)
        is_whole, is_zipped = kind in _READ_WHOLE, name.lower().endswith(".gz")
        content: Any = unzipped(stream, is_read_whole=is_whole) if is_zipped else pipe or stream
        text = reading_text(content, name, options.encoding, has_rows=not is_whole)
        lines = stack.enter_context(text)
        lines = pipe.counting(lines) if pipe else lines

        def is_idle() -> bool:
            return kind not in ("json", "xlsx") and pipe is not None and pipe.is_idle

        if kind == "lines":
            names: Sequence[str] = [wanted[0][0]]
            records: Iterator[Record] = (
                Record(number, names, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1)
            )
        elif kind in _OF_OBJECTS:
            values = read_parquet(content, name) if kind == "parquet" else None
            records = (
                read_json_lines(lines)
                if kind == "jsonl"
                else map(as_record, count(1), values or read_json_values(lines, name))
            )
            names, wanted, records = _find_objects(records, name, kind, wanted, is_idle)
            records = _within_limit(records, name) if is_whole else records
        else:
            rows = _read_table(content, lines, name, kind, options.sheet)
            names, records = _under_header(rows, name, [*map(without_number, wanted[0])])
        keys = list(dict.fromkeys(find_column(name, names, own, "--text-key") for own in wanted))
        is_streamed = not is_whole and not pipe
        has_header = kind not in _OF_OBJECTS
        yield CommentFile(name, names, has_header, keys, records, stream, is_streamed, is_idle)


def format_of(name: str) -> str | None:
    return FORMAT_BY_SUFFIX.get(Path(name.lower().removesuffix(".gz")).suffix)


def _choose_format(name: str, given: str | None) -> str:
    kind = given or format_of(name)
    if kind not in FORMATS:
        problem = f"There is no format {given!r}" if given else f"Cannot tell what {name} is"
        raise InputError(f"{problem}. Give --format as one of {', '.join(FORMATS)}.")
    return kind


def _read_table(
    content: BinaryIO, lines: Iterator[str], name: str, kind: str, sheet: str | None
) -> Iterator[Row]:
    if kind == "xlsx":
        from .workbooks import read_sheet

        return read_sheet(content.read(), name, sheet)
    delimiters = "\t" if kind.startswith("tsv") else DELIMITERS
    if kind in ("csv", "tsv"):
        return read_doubting_quotes(lines, name, delimiters)
    return read_rows(lines, name, delimiters=delimiters, has_quotes=kind == "csv-quoted")


def _within_limit(records: Iterable[Record], name: str) -> Iterator[Record]:
    for record in records:
        require_row_size(name, "row", record.number, record.size)
        yield record


def _under_header(
    rows: Iterator[Row], file: str, wanted: Sequence[str]
) -> tuple[list[str], Iterator[Record]]:
    _, header = next(rows, (0, []))
    if not header:
        raise InputError(f"{file} is empty.")
    has_name, width = bool(matching_names(header, wanted)), len(header)
    # A title may itself be "Comment", and then only a wider row of names gives it away.
    is_alone = sum(bool(cell.strip()) for cell in header) == 1
    below = list(islice(rows, int(is_alone) if has_name else _ROWS_TO_FIND_HEADER_IN))
    for number, cells in below:
        # A title does not show the delimiter, so the header may have come as one cell.
        parts = re.split("[;\t]", ";".join(filter(None, cells)).replace('"', ""))
        if matching_names(parts, wanted) and (len(parts) > 1 or not has_name):
            raise InputError(
                f"{file}: the header must be the first row, but row {number} looks like it. "
                "Delete the title above it."
            )

    def records() -> Iterator[Record]:
        for number, cells in chain(below, rows):
            unread = cells[width:] if "".join(cells[width:]).strip() else ()
            missing = [None] * (width - len(cells))
            yield Record(number, header, [*cells[:width], *missing], unread, bool(missing))

    return header, records()


def _find_objects(
    records: Iterator[Record],
    file: str,
    kind: str,
    wanted: Sequence[Sequence[str]],
    is_idle: Callable[[], bool],
) -> tuple[list[str], list[Sequence[str]], Iterator[Record]]:
    """Return the rows' keys, those of their texts, and the rows, which may lie inside lists."""
    first: list[Record] = []
    size = 0
    for record in islice(records, _ROWS_TO_FIND_NAMES_IN):
        first.append(record)
        size += record.size
        if size > LONGEST_ROW or (
            is_idle() and matching_names([*record.names, *list_paths([record])], wanted[0])
        ):
            break
    if not any(record.names for record in first):
        raise MissingColumn(f"{file} is not {_OF_OBJECTS[kind]}: it starts with no object.")
    paths = list_paths(first)
    names = list(dict.fromkeys([*(name for record in first for name in record.names), *paths]))
    keys = [find_column(file, names, own, "--text-key") for own in wanted]
    [inside, *others] = {paths.get(key, "") for key in keys}
    if others:
        raise InputError(f"{file}: each --text-key must lead into the same list of comments.")
    rows: Iterator[Record] = chain(first, records)
    if inside:
        start, rows = f"{inside}.", rows_inside(rows, inside)
        items = rows_inside(first, inside)
        own_names = (name for item in islice(items, _ROWS_TO_FIND_NAMES_IN) for name in item.names)
        keys = [key.removeprefix(start) for key in keys]
        below = (name.removeprefix(start) for name in names if name.startswith(start))
        names = list(dict.fromkeys([*own_names, *below]))
    return names, [[key] for key in keys], rows
