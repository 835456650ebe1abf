"""Reading CSV files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from ..core.errors import InputError
from .files import reading_text

# The most that csv takes on every platform. A long cell is its own row's fault, not the file's.
_LONGEST_CELL = 2**31 - 1
_QUOTES_ARE_TEXT = " If a double quote is only a character there, give --format tsv-unquoted."

# A row's number, as a spreadsheet counts, and its cells.
Row = tuple[int, list[str]]


def read_columns(
    path: Path, columns: Sequence[str | tuple[str, ...]], *, encoding: str = "utf-8"
) -> Iterator[tuple[str, list[str]]]:
    """Yield each row's place, for messages, and its cells.

    A column may have several names, of which the first that the file has is taken.
    """
    with path.open("rb") as file, reading_text(file, str(path), encoding) as lines:
        rows = read_rows(lines, str(path))
        _, header = next(rows, (0, []))
        names = [name.strip().lower() for name in header]
        choices = [(column,) if isinstance(column, str) else column for column in columns]
        chosen = [next(filter(names.__contains__, choice), choice[0]) for choice in choices]
        if any(names.count(column) != 1 for column in chosen):
            raise InputError(
                f"{path}: the first row must name the columns "
                f"{' and '.join(map('/'.join, choices))} once each. It has {list_names(header)}."
            )
        positions = [names.index(column) for column in chosen]
        for number, cells in rows:
            if len(cells) != len(header):
                raise InputError(
                    f"{path}, row {number}: {len(cells)} cell(s), where the header has "
                    f"{len(header)}. A cell with a comma or a line break must be in double quotes."
                )
            yield f"{path}, row {number}", [cells[position] for position in positions]


def read_rows(
    lines: Iterable[str], name: str, *, delimiters: str = ",;\t", has_quotes: bool = True
) -> Iterator[Row]:
    """Skip empty rows. The delimiter is the one that the first line has most of."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines, opening = iter(lines), []
    for line in lines:
        opening.append(line)
        if line.strip():
            break
    unquoted = "".join("".join(opening).split('"')[::2])
    reader = csv.reader(
        chain(opening, lines),
        delimiter=max(delimiters, key=unquoted.count),
        quoting=csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            # A file of one column writes an empty cell as "", and an empty row as nothing.
            if cells == [""] or "".join(cells).strip():
                yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: a cell's double quotes do not pair up ({error})."
            + _QUOTES_ARE_TEXT * (reader.dialect.delimiter == "\t")
        ) from None


def read_tsv(lines: Iterable[str], name: str) -> Iterator[Row]:
    """Many programs write TSV with no quoting, and two stray quotes would then hide rows."""
    width = 0
    for number, cells in read_rows(lines, name, delimiters="\t"):
        width = width or len(cells)
        stored = [line for line in re.split("[\r\n]", "\t".join(cells)) if line]
        if len(stored) > 1 < width and {line.count("\t") for line in stored} == {width - 1}:
            raise InputError(
                f"{name}, row {number}: a quoted cell swallows what look like "
                f"{len(stored)} rows.{_QUOTES_ARE_TEXT} If it is one cell, give --format csv."
            )
        yield number, cells


def list_names(names: Sequence[str]) -> str:
    """For a message. `repr` keeps a terminal from acting on control characters."""
    listed = ", ".join(repr(name[:40]) for name in names[:30])
    return (listed or "nothing") + (", ..." if len(names) > 30 else "")
