"""Reading named columns from a CSV file."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError

# The offsets of a wholly toxic post of a million characters take eight million to write.
_LONGEST_CELL = 2**24


def read_columns(
    path: Path, columns: Sequence[str | tuple[str, ...]], *, encoding: str = "utf-8-sig"
) -> Iterator[tuple[str, list[str]]]:
    """Yield each row's place, for messages, and its cells. Rows count as in a spreadsheet.

    A column may have several names, of which the first that the file has is taken.
    """
    rows = _read_rows(path, encoding)
    _, header = next(rows, ("", []))
    names = [name.strip().lower() for name in header]
    choices = [(column,) if isinstance(column, str) else column for column in columns]
    chosen = [next(filter(names.__contains__, choice), choice[0]) for choice in choices]
    if any(names.count(column) != 1 for column in chosen):
        found = ", ".join(repr(name[:40]) for name in header[:10]) or "nothing"
        raise InputError(
            f"{path}: the first row must name the columns {' and '.join(map('/'.join, choices))} "
            f"once each, separated by commas. It has {found}."
        )
    positions = [names.index(column) for column in chosen]
    for place, cells in rows:
        if len(cells) != len(header):
            raise InputError(
                f"{place}: {len(cells)} cell(s), where the header has {len(header)}. "
                "A cell with a comma or a line break must be in double quotes."
            )
        yield place, [cells[position] for position in positions]


def _read_rows(path: Path, encoding: str) -> Iterator[tuple[str, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    number = 0
    try:
        with path.open(encoding=encoding, newline="") as file:
            for number, cells in enumerate(csv.reader(file, strict=True), start=1):
                if any(cell.strip() for cell in cells):
                    yield f"{path}, row {number}", cells
    except csv.Error as error:
        raise InputError(f"{path}, row {number + 1}: not comma-separated CSV ({error}).") from None
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding.removesuffix('-sig')} text. "
            "Give its encoding with --encoding, for example cp1252 or utf-16."
        ) from None
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}.") from None
