"""Catching stray quotes, which can hide rows in a table that was written with no quoting."""

import re
from collections.abc import Iterable, Iterator

from ..core.errors import InputError
from .tables import Row, UnpairedQuotes, find_delimiter, read_rows


def read_doubting_quotes(lines: Iterable[str], name: str, delimiters: str) -> Iterator[Row]:
    """Yield a table's rows, but refuse one whose quoted cell seems to swallow other rows."""
    delimiter, lines = find_delimiter(lines, delimiters)
    is_tsv = delimiter == "\t"
    unquoted = "tsv-unquoted" if is_tsv else "csv-unquoted"
    advice = f"If a double quote is only a character there, give --format {unquoted}."
    # In prose, a comma has a space after it.
    between_cells = re.compile(delimiter if is_tsv else f"{delimiter}(?! )")
    needs_quotes = re.compile(f"[{delimiter}\r\n]")
    width, is_quoted = 0, False
    try:
        for number, cells in read_rows(lines, name, delimiters=delimiter):
            width = width or len(cells)
            if not is_quoted and needs_quotes.search("".join(cells)):
                stored = re.findall("[^\r\n]+", delimiter.join(cells))
                widths = {len(between_cells.findall(line)) + 1 for line in stored}
                if len(stored) > 1 < width and widths == {width} and not _greets(stored[0]):
                    raise InputError(
                        f"{name}, row {number}: a quoted cell swallows what look like "
                        f"{len(stored)} rows. {advice} If it is one cell, give --format csv-quoted."
                    )
                # A large file has prose that looks like rows, so once quotes are seen to be
                # needed they are trusted. Prose has no tabs.
                is_quoted = not is_tsv
            # Where spreadsheets write semicolons, they leave a lone column's commas unquoted.
            yield number, cells if width > 1 else [delimiter.join(cells)]
    except UnpairedQuotes as error:
        raise InputError(f"{error} {advice}") from None


def _greets(line: str) -> bool:
    """Return whether a line is like "Dear Ann,", which would pass for a row of two cells."""
    return line.endswith(",") and line.count(",") == 1
