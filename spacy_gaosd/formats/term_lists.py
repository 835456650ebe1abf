"""A site's lists of phrases or groups, one a line."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..core.errors import InputError
from .inputs import WrongEncoding, reading_text
from .outputs import require_separate_outputs
from .tables import DELIMITERS

_CELL = re.compile(f'(?:"[^"]*"|[^{DELIMITERS}])+')
_QUOTED = re.compile("[\"'\u201c\u201e\u2018](.+)[\"'\u201d\u201c\u2019]")


def read_terms(
    path: Path, outputs: Sequence[Path] = (), *, encoding: str = "utf-8", has_plurals: bool = False
) -> list[str]:
    """Read one term from each line. Refuse a file that is also one of the `outputs`.

    A line is parsed as a table's row, as lists often come from a spreadsheet or from code. With
    `has_plurals` it may have a second cell, and is returned as "term,plural".
    """
    try:
        with path.open("rb") as file, reading_text(file, str(path), encoding) as lines:
            require_separate_outputs(outputs, file)
            rows = [(line.strip(), _split(line.strip())) for line in lines]
    except WrongEncoding:
        raise InputError(f"{path} is not {encoding} text. Save it as {encoding}.") from None
    for number, (line, cells) in enumerate(rows, start=1):
        if len(cells) > 1 + has_plurals:
            advice = "" if has_plurals else " If it is one phrase, put it in double quotes."
            raise InputError(
                f"{path}, line {number}: {line[:60]!r} looks like {len(cells)} terms. "
                f"Give each a line of its own.{advice}"
            )
    terms = [",".join(cells) for _, cells in rows if cells]
    if not terms:
        raise InputError(f"{path} holds no terms.")
    return terms


def _split(line: str) -> list[str]:
    return [_unquoted(cell.strip()) for cell in _CELL.findall(line) if cell.strip()]


def _unquoted(cell: str) -> str:
    return found[1].replace('""', '"') if (found := _QUOTED.fullmatch(cell)) else cell
