"""A row of any file, and the keys that reach its cells."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..core.errors import InputError
from .tables import list_names

_NUMBERED = re.compile(r"(.*) \(column (\d{1,9})\)", re.DOTALL)


class MissingColumn(InputError):
    pass


class Record(NamedTuple):
    """A key is a name, a name with its place as in `text (column 2)`, or a path as in `a.b`."""

    number: int
    names: Sequence[str]
    cells: Sequence[Any]
    # What fits under no name: a line that is not a JSON object, or cells past the header's end.
    unread: Sequence[str] = ()

    def get(self, key: str) -> Any:
        cell: Any = self.cells
        for step in self._steps(key):
            cell = cell[step] if isinstance(step, int) else _member(cell, step)
        return None if cell is self.cells else cell

    def with_cell(self, key: str, value: Any) -> "Record":
        """The key must reach a cell."""
        return self._replace(cells=_replaced(list(self.cells), self._steps(key), value))

    def _steps(self, key: str) -> list[Any]:
        if key in self.names:
            return [self.names.index(key)]
        if found := _NUMBERED.fullmatch(key):
            return [int(found[2]) - 1]
        first, *rest = key.split(".")
        return [self.names.index(first), *rest] if first in self.names else []


def _member(cell: Any, name: str) -> Any:
    return cell.get(name) if isinstance(cell, dict) else None


def _replaced(holder: Any, steps: Sequence[Any], value: Any) -> Any:
    if not steps:
        return value
    copy = holder.copy()
    copy[steps[0]] = _replaced(holder[steps[0]], steps[1:], value)
    return copy


def numbered(name: str, place: int) -> str:
    return f"{name} (column {place + 1})"


def unique_keys(names: Sequence[str]) -> list[str]:
    uses = Counter(names)
    return [numbered(name, place) if uses[name] > 1 else name for place, name in enumerate(names)]


def find_column(file: str, names: Sequence[str], wanted: Sequence[str], flag: str) -> str:
    """Return the key of the one column that has any of the wanted names."""
    keys = unique_keys(names)
    if len(wanted) == 1 and wanted[0] in keys:
        return wanted[0]
    matching = set(matching_names(names, wanted))
    found = [key for key, name in zip(keys, names, strict=True) if name in matching]
    if len(found) > 1:
        raise InputError(f"{file} has the columns {list_names(found)}. Choose one with {flag}.")
    if not found:
        raise MissingColumn(
            f"{file} has no column named {' or '.join(wanted)}. It has {list_names(keys)}. "
            f"Name the right one with {flag}."
        )
    return found[0]


def matching_names(names: Iterable[str], wanted: Sequence[str]) -> list[str]:
    plain = {name.strip().lower().replace(" ", "_") for name in wanted}
    return [name for name in names if name.strip().lower().replace(" ", "_") in plain]


def without_number(key: str) -> str:
    return found[1] if (found := _NUMBERED.fullmatch(key)) else key


def shifted_key(key: str, places: int) -> str:
    """The key of the same cell, once more columns have come in front."""
    return (
        numbered(found[1], int(found[2]) - 1 + places)
        if (found := _NUMBERED.fullmatch(key))
        else key
    )
