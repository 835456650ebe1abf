"""Reading CSV files."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from .inputs import reading_text
from .limits import LONGEST_ROW, require_row_size

DELIMITERS = ",;\t"

# A row's number, as a spreadsheet counts, and its cells.
Row = tuple[int, list[str]]


class UnpairedQuotes(InputError):
    pass


def read_columns(
    path: Path, columns: Sequence[str | tuple[str, ...]], *, encoding: str = "utf-8"
) -> Iterator[tuple[str, list[str]]]:
    """Yield each row's place, for messages, and its cells.

    A column may have several names, of which the first that the file has is taken.
    """
    with path.open("rb") as file, reading_text(file, str(path), encoding, has_rows=True) as lines:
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
    lines: Iterable[str], name: str, *, delimiters: str = DELIMITERS, has_quotes: bool = True
) -> Iterator[Row]:
    """Yield the non-empty rows, split by the delimiter that the first line has most of."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    delimiter, lines = find_delimiter(lines, delimiters)
    number = size = 0

    def measured(line: str) -> str:
        """Count a line towards its row's size limit, as a quoted cell can span many lines."""
        nonlocal size
        size += len(line)
        require_row_size(name, "row", number + 1, size)
        return line

    quoting: Any = csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE
    reader = csv.reader(map(measured, lines), delimiter=delimiter, quoting=quoting, strict=True)
    try:
        for number, cells in enumerate(reader, start=1):
            size = 0
            # A file of one column writes an empty cell as "", and an empty row as nothing.
            if cells == [""] or "".join(cells).strip():
                yield number, cells
    except csv.Error as error:
        raise UnpairedQuotes(
            f"{name}, row {number + 1}: a cell's double quotes do not pair up ({error})."
        ) from None


def find_delimiter(lines: Iterable[str], delimiters: str) -> tuple[str, Iterator[str]]:
    """Return the first line's commonest delimiter, and all the lines, including those read."""
    lines, opening = iter(lines), []
    for line in lines:
        opening.append(line)
        if line.strip():
            break
    unquoted = "".join("".join(opening).split('"')[::2])
    return max(delimiters, key=unquoted.count), chain(opening, lines)


def list_names(names: Sequence[str]) -> str:
    """Join names for a message. `repr` keeps a terminal from acting on control characters."""
    listed = ", ".join(repr(name[:40]) for name in names[:30])
    return (listed or "nothing") + (", ..." if len(names) > 30 else "")
