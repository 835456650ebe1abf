"""Finding a table's header, which may be below a title."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat

from ..core.errors import InputError
from .records import Record, matching_names
from .tables import Row, find_delimiter

_ROWS_TO_FIND_HEADER_IN = 10
# How many characters of a possible header are parsed. It is under the csv module's cell limit.
_OPENING = 100_000


def skip_title_rows(rows: Iterator[Row], wanted: Sequence[str]) -> Iterator[Row]:
    """Return the rows from the header on. A header has one of the `wanted` names."""
    opening = list(islice(rows, _ROWS_TO_FIND_HEADER_IN + 1))
    header = _find_header(iter(opening), wanted)
    return chain((row for row in opening if row[0] >= header), rows)


def blank_title_lines(
    lines: Iterator[str], delimiters: str, wanted: Sequence[str]
) -> Iterator[str]:
    """Return the lines with those above the header emptied, so that rows keep their numbers."""
    seen: list[str] = []

    def split_each() -> Iterator[Row]:
        """Split each line by its own delimiter, as a title does not show the table's."""
        for line in lines:
            seen.append(line)
            delimiter, _ = find_delimiter([line], delimiters)
            cells = next(csv.reader([line[:_OPENING]], delimiter=delimiter))
            if _count_filled(cells):
                yield len(seen), cells
            if line.count('"') % 2:
                return  # The next line may be the rest of a cell.

    titles = _find_header(split_each(), wanted) - 1
    return chain(repeat("\n", titles), seen[titles:], lines)


def _find_header(rows: Iterator[Row], wanted: Sequence[str]) -> int:
    """Return the number of the one row that can be the header, or else 1."""
    opening = list(islice(rows, 1))
    if not opening or matching_names(opening[0][1], wanted):
        return 1
    opening += islice(rows, _ROWS_TO_FIND_HEADER_IN)
    named = [(number, cells) for number, cells in opening if matching_names(cells, wanted)]
    if not named:
        return 1
    header, cells = max(named, key=lambda row: _count_filled(row[1]))
    # Otherwise the rows above may be a table already, in which a cell happens to say "comment".
    widths = {number: _count_filled(own) for number, own in opening}
    is_widest = all(widths[number] < _count_filled(cells) for number in widths if number < header)
    is_set_apart = header - 1 not in widths and header + 1 in widths and len(named) == 1
    return header if is_widest or is_set_apart else 1


def _count_filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def under_header(
    rows: Iterator[Row], file: str, wanted: Sequence[str]
) -> tuple[list[str], Iterator[Record]]:
    """Return the first row's names, and a record for each later row."""
    _, header = next(rows, (0, []))
    if not header:
        raise InputError(f"{file} is empty.")
    has_name, width = bool(matching_names(header, wanted)), len(header)
    # A title may itself be "Comment", and then only a wider row of names gives it away.
    is_alone = _count_filled(header) == 1
    below = list(islice(rows, int(is_alone) if has_name else _ROWS_TO_FIND_HEADER_IN))
    for number, cells in below:
        # A title does not show the delimiter, so the header may have come as one cell.
        parts = re.split("[;\t]|,(?! )", ";".join(filter(None, cells)).replace('"', ""))
        if matching_names(parts, wanted) and (len(parts) > 1 or not has_name):
            raise InputError(
                f"{file}: the first row may be the header, but row {number} looks like it too. "
                "Delete the title above it, or name the right column with --text-key."
            )

    def records() -> Iterator[Record]:
        for number, cells in chain(below, rows):
            unread = cells[width:] if "".join(cells[width:]).strip() else ()
            missing = [None] * (width - len(cells))
            yield Record(number, header, [*cells[:width], *missing], unread, bool(missing))

    return header, records()
