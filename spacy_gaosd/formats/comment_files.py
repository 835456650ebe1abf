"""A site's file of comments, read a row at a time."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..core.errors import InputError
from .comment_systems import LONG_LISTS, find_system
from .compression import ZSTANDARD, split_suffixes, unpacking
from .headers import blank_title_lines, skip_title_rows, under_header
from .inputs import reading_text
from .json_rows import as_record, list_paths, read_json_lines, rows_inside
from .json_values import read_json_values
from .limits import LONGEST_ROW, require_row_size
from .parquet import read_parquet
from .records import MissingColumn, Record, find_column, matching_names, without_number
from .stray_quotes import read_doubting_quotes
from .streams import Pipe
from .tables import DELIMITERS, Row, read_rows
from .xml_exports import read_xml_export

STANDARD_INPUT = "-"
TEXT_NAMES = ("text", "comment", "comment_text", "body", "message")
FORMATS = (
    "csv", "csv-quoted", "csv-unquoted", "tsv", "tsv-unquoted", "json", "jsonl", "parquet", "xlsx",
    "xml", "lines",
)  # fmt: skip
FORMAT_BY_SUFFIX = {
    ".csv": "csv", ".tsv": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl",
    ".parquet": "parquet", ".xlsx": "xlsx", ".xml": "xml", ".txt": "lines",
}  # fmt: skip
_OF_OBJECTS = {
    "json": "JSON with objects", "jsonl": "JSON Lines", "parquet": "a table with rows",
    "xml": "an export with comments",
}  # fmt: skip
_NOT_STREAMS = ("parquet", "xlsx")
_NOT_IN_LINES = ("json", "xml", *_NOT_STREAMS)
_ROWS_TO_FIND_NAMES_IN = 100

TextKeys = str | Sequence[str] | None


class ReadOptions(NamedTuple):
    text_key: TextKeys = None
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


class CommentFile(NamedTuple):
    """An open file of comments, with its column names and an iterator over its rows."""

    name: str
    names: Sequence[str]  # In JSON, the keys of the first rows.
    has_header: bool  # Whether every record has exactly those names.
    text_keys: Sequence[str]
    records: Iterator[Record]
    stream: BinaryIO
    is_streamed: bool  # Whether the stream's position shows how many of the records were read.
    is_idle: Callable[[], bool]  # Whether the next record may be long in coming.
    schema: Any = None  # Parquet's, if the records are its rows.


@contextmanager
def open_comments(source: str | Path, options: ReadOptions) -> Iterator[CommentFile]:
    """Open a file of comments, and find the column that holds them.

    Args:
        source: A path, or "-" for standard input.
        options: What the file's name and content cannot tell.

    Yields:
        The file, whose records are read as they are asked for.
    """
    is_piped = source == STANDARD_INPUT
    name = "Standard input" if is_piped else str(source)
    given = [options.text_key] if isinstance(options.text_key, str) else options.text_key or []
    wanted: list[Sequence[str]] = [[key] for key in dict.fromkeys(given) if key] or [TEXT_NAMES]
    with ExitStack() as stack:
        stream = sys.stdin.buffer if is_piped else stack.enter_context(Path(source).open("rb"))
        kind = _choose_format(name, options.format or ("lines" if is_piped else None))
        pipe = None if stream.seekable() else Pipe(stream)
        content: Any = pipe or stream
        if split_suffixes(name)[1]:
            is_whole = kind in _NOT_STREAMS
            content = stack.enter_context(unpacking(stream, name, is_read_whole=is_whole))
        has_lines = kind not in _NOT_IN_LINES
        text = reading_text(
            content, name, options.encoding, has_rows=has_lines, in_chunks=not has_lines
        )
        lines = stack.enter_context(text)
        lines = pipe.counting(lines) if pipe else lines

        def is_idle() -> bool:
            return has_lines and isinstance(content, Pipe) and content.is_idle

        schema = None
        if kind == "lines":
            names: Sequence[str] = [wanted[0][0]]
            records: Iterator[Record] = (
                Record(number, names, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1)
            )
        elif kind in _OF_OBJECTS:
            if kind == "parquet":
                schema, values = read_parquet(content, name)
                records = _within_limit(map(as_record, count(1), values), name)
            elif kind == "json":
                values = read_json_values(lines, name, given or [*TEXT_NAMES, *LONG_LISTS])
                records = _within_limit(map(as_record, count(1), values), name)
            elif kind == "jsonl":
                records = read_json_lines(lines, name)
            else:
                records = read_xml_export(content, name)
            names, wanted, records, is_same = _find_objects(records, name, kind, wanted, is_idle)
            schema = schema if is_same else None
        else:
            sought = [*map(without_number, wanted[0])]
            rows = _read_table(content, lines, name, kind, options.sheet, sought)
            names, records = under_header(rows, name, sought)
        keys = list(dict.fromkeys(find_column(name, names, own, "--text-key") for own in wanted))
        is_streamed = kind not in _NOT_STREAMS and not pipe
        has_header = kind not in _OF_OBJECTS
        yield CommentFile(
            name, names, has_header, keys, records, stream, is_streamed, is_idle, schema
        )


def format_of(name: str) -> str | None:
    """Return the format that a file's name shows, if it shows one."""
    suffixes = split_suffixes(name)
    # Reddit's dumps have names such as RC_2024-05.zst.
    return "jsonl" if suffixes == ("", ZSTANDARD) else FORMAT_BY_SUFFIX.get(suffixes[0])


def _choose_format(name: str, given: str | None) -> str:
    kind = given or format_of(name)
    if kind not in FORMATS:
        problem = f"There is no format {given!r}" if given else f"Cannot tell what {name} is"
        raise InputError(f"{problem}. Give --format as one of {', '.join(FORMATS)}.")
    return kind


def _read_table(
    content: BinaryIO,
    lines: Iterator[str],
    name: str,
    kind: str,
    sheet: str | None,
    wanted: Sequence[str],
) -> Iterator[Row]:
    if kind == "xlsx":
        from .workbooks import read_sheet

        return skip_title_rows(read_sheet(content.read(), name, sheet), wanted)
    delimiters = "\t" if kind.startswith("tsv") else DELIMITERS
    lines = blank_title_lines(lines, delimiters, wanted)
    if kind in ("csv", "tsv"):
        return read_doubting_quotes(lines, name, delimiters)
    return read_rows(lines, name, delimiters=delimiters, has_quotes=kind == "csv-quoted")


def _within_limit(records: Iterable[Record], name: str) -> Iterator[Record]:
    for record in records:
        require_row_size(name, "row", record.number, record.size)
        yield record


def _find_objects(
    records: Iterator[Record],
    file: str,
    kind: str,
    wanted: Sequence[Sequence[str]],
    is_idle: Callable[[], bool],
) -> tuple[list[str], list[Sequence[str]], Iterator[Record], bool]:
    """Find the comments among a file's objects.

    Return the column names, the text keys, the rows, and whether the rows are `records` unchanged.
    They are not if the comments lie inside lists, or come from a comment system's export.
    """
    first: list[Record] = []
    size = 0
    for record in islice(records, _ROWS_TO_FIND_NAMES_IN):
        first.append(record)
        size += record.size
        if size > LONGEST_ROW or (
            is_idle()
            and (
                matching_names([*record.names, *list_paths([record])], wanted[0])
                or find_system([record])
            )
        ):
            break
    if not any(record.names for record in first):
        example = ', such as {"text": "Hello"}' if kind.startswith("json") else ""
        raise MissingColumn(
            f"{file} is not {_OF_OBJECTS[kind]}: it starts with no object{example}."
        )
    # If the rows have the wanted key themselves, do not read them as a comment system's export.
    has_own_text = any(matching_names(record.names, wanted[0]) for record in first)
    system = None if has_own_text else find_system(first)
    if system and all(own[0] in system.text_keys for own in wanted):
        return list(system.columns), [["text"]], system.read(chain(first, records)), False
    paths = list_paths(first)
    names = list(dict.fromkeys([*(name for record in first for name in record.names), *paths]))
    keys = [find_column(file, names, own, "--text-key") for own in wanted]
    if kind == "json" and len(first) == 1 and isinstance(first[0].get(keys[0]), dict | list):
        raise MissingColumn(
            f"In {file}, {keys[0]!r} holds several values, and not one comment. Name the comments "
            'with --text-key, or save each as an object, as pandas does with orient="records".'
        )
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
    return names, [[key] for key in keys], rows, not inside
