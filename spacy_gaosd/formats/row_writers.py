"""Writing rows as CSV, TSV, JSON Lines, Parquet or plain lines."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ..core.errors import InputError
from .comment_files import FORMAT_BY_SUFFIX
from .compression import packing, split_suffixes
from .outputs import replacing_file
from .parquet import require_pyarrow
from .records import Record, cell_as_text, encode_json, numbered

UNREAD = "toxic_unread"
TABLES = ("csv", "tsv", "jsonl", "parquet")
WriteRow = Callable[[Record], object]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?%?\s*")
_encode_strictly = json.JSONEncoder(ensure_ascii=False, default=str, allow_nan=False).encode


def kind_to_write(path: Path, kinds: Sequence[str] = (*TABLES, "lines")) -> str:
    """Return the format that an output's name asks for, which must be one of `kinds`."""
    suffix, compression = split_suffixes(path.name)
    kind = FORMAT_BY_SUFFIX.get(suffix, "")
    if kind not in kinds or (kind == "parquet" and compression):
        suffixes = [suffix for suffix, kind in FORMAT_BY_SUFFIX.items() if kind in kinds]
        raise InputError(
            f"Cannot write {path}: its name must end in {' or '.join(suffixes)}. "
            "Any but .parquet may have .gz or .zst after it."
        )
    if kind == "parquet":
        require_pyarrow(path)
    return kind


@contextmanager
def writing_rows(
    path: Path,
    header: Sequence[str] | None,
    schema: Any = None,
    examples: Mapping[str, Any] | None = None,
) -> Iterator[WriteRow]:
    """Yield a function that writes a row. The file appears only if the block succeeds.

    Args:
        path: Its name chooses the format and the compression. Plain lines hold one cell.
        header: The names of every row, or None if the rows differ in their names.
        schema: For Parquet, the Arrow schema of the columns whose types are known.
        examples: For Parquet, a value of each column that needs a type even if it is empty.
    """
    kind = kind_to_write(path)
    if kind == "parquet":
        from .parquet_writer import writing_parquet

        with (
            replacing_file(path) as draft,
            writing_parquet(draft, header, schema, examples or {}) as write,
        ):
            yield lambda row: write(_as_object(row), row.size)
        return
    with (
        replacing_file(path) as draft,
        draft.open("wb") as stored,
        packing(stored, split_suffixes(path.name)[1]) as content,
        # Half an emoji cannot be encoded, and its escape is also JSON's.
        io.TextIOWrapper(content, "utf-8", "backslashreplace", newline="") as file,
    ):
        if kind == "lines":
            yield lambda row: file.write(
                re.sub(r"\r\n?|\n", " ", cell_as_text(row.cells[0])) + "\n"
            )
        elif kind == "jsonl":
            yield lambda row: file.write(_as_json(_as_object(row)) + "\n")
        elif header is not None:
            yield _table_writer(file, header, kind)
        else:
            yield from _write_once_names_are_known(file, kind, path.parent)


def as_spreadsheet_text(value: Any) -> str:
    """Return a cell as text, after an apostrophe if a spreadsheet would run it as a formula."""
    if not isinstance(value, str):
        return cell_as_text(value)
    return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def from_spreadsheet_text(cell: Any) -> Any:
    """Remove the apostrophe that the queue page's export puts before a formula.

    The page also adds one to a cell that already looks escaped, so removing one is always right.
    """
    is_guarded = isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell.lstrip("'"))
    return cell[1:] if is_guarded else cell


def _as_object(row: Record) -> dict[str, Any]:
    cells = row.as_dict
    if len(cells) < len(row.names):
        for place, (name, cell) in enumerate(zip(row.names, row.cells, strict=True)):
            # JSON has no room for two columns of one name.
            is_first = row.names.index(name) == place
            cells[name if is_first else numbered(name, place)] = cell
    return cells | {UNREAD: row.unread} if row.unread else cells


def _as_json(cells: dict[str, Any]) -> str:
    """Encode a row, with null for NaN and infinity, which JSON does not allow."""
    try:
        return _encode_strictly(cells)
    except ValueError:
        return encode_json(json.loads(encode_json(cells), parse_constant=lambda _: None))


def _table_writer(file: TextIO, header: Sequence[str], kind: str) -> WriteRow:
    writer = csv.writer(file, delimiter="," if kind == "csv" else "\t")
    writer.writerow(map(as_spreadsheet_text, header))
    return lambda row: writer.writerow(map(as_spreadsheet_text, [*row.cells, *row.unread]))


def _write_once_names_are_known(file: TextIO, kind: str, folder: Path) -> Iterator[WriteRow]:
    """Yield a row writer that holds the rows on disk, as the last may bring a new column."""
    names: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="ascii", dir=folder) as waiting:

        def keep(row: Record) -> None:
            cells = _as_object(row)
            names.update(dict.fromkeys(cells))
            waiting.write(json.dumps(cells, default=str) + "\n")

        yield keep
        header = list(names)
        write = _table_writer(file, header, kind)
        waiting.seek(0)
        for cells in map(json.loads, waiting):
            write(Record(0, header, list(map(cells.get, header))))
