"""Writing rows as CSV, TSV, JSON Lines or plain lines."""

import csv
import json
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ..core.errors import InputError
from .comment_files import FORMAT_BY_SUFFIX
from .files import replacing_file
from .records import Record, numbered

UNREAD = "toxic_unread"
WriteRow = Callable[[Record], object]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?%?\s*")
# Parquet also has dates and decimals.
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def require_writable(path: Path, kinds: Sequence[str]) -> None:
    if FORMAT_BY_SUFFIX.get(path.suffix.lower()) not in kinds:
        suffixes = [suffix for suffix, kind in FORMAT_BY_SUFFIX.items() if kind in kinds]
        raise InputError(f"Cannot write {path}: its name must end in {' or '.join(suffixes)}.")


@contextmanager
def writing_rows(path: Path, header: Sequence[str] | None) -> Iterator[WriteRow]:
    """`header` is None if the rows differ in their names. Plain lines hold one cell."""
    kind = FORMAT_BY_SUFFIX[path.suffix.lower()]
    with (
        replacing_file(path) as draft,
        # Half an emoji cannot be encoded, and its escape is also JSON's.
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        if kind == "lines":
            yield lambda row: file.write(
                re.sub(r"\r\n?|\n", " ", cell_as_text(row.cells[0])) + "\n"
            )
        elif kind == "jsonl":
            yield lambda row: file.write(_to_json(_as_object(row)) + "\n")
        elif header is not None:
            yield _table_writer(file, header, kind)
        else:
            yield from _write_once_names_are_known(file, kind, path.parent)


def as_spreadsheet_text(value: Any) -> str:
    """An apostrophe in front keeps a spreadsheet from running a cell as a formula."""
    if not isinstance(value, str):
        return cell_as_text(value)
    return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def from_spreadsheet_text(cell: Any) -> Any:
    """For the queue page's export, which also guards a cell that only looks guarded."""
    is_guarded = isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell.lstrip("'"))
    return cell[1:] if is_guarded else cell


def cell_as_text(value: Any) -> str:
    if isinstance(value, dict | list | bool | float):
        return _to_json(value)
    return "" if value is None else str(value)


def _as_object(row: Record) -> dict[str, Any]:
    cells = dict(zip(row.names, row.cells, strict=True))
    if len(cells) < len(row.names):
        for place, (name, cell) in enumerate(zip(row.names, row.cells, strict=True)):
            # JSON has no room for two columns of one name.
            is_first = row.names.index(name) == place
            cells[name if is_first else numbered(name, place)] = cell
    return cells | {UNREAD: row.unread} if row.unread else cells


def _table_writer(file: TextIO, header: Sequence[str], kind: str) -> WriteRow:
    writer = csv.writer(file, delimiter="," if kind == "csv" else "\t")
    writer.writerow(map(as_spreadsheet_text, header))
    return lambda row: writer.writerow(map(as_spreadsheet_text, [*row.cells, *row.unread]))


def _write_once_names_are_known(file: TextIO, kind: str, folder: Path) -> Iterator[WriteRow]:
    """The rows wait on disk, as the last may bring a new column."""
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
