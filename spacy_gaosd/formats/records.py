"""A row of any file, and the keys that reach its cells."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from math import isfinite
from operator import getitem
from typing import Any, NamedTuple

from ..core.errors import InputError
from .tables import list_names

_NUMBERED = re.compile(r"(.*) \(column (\d{1,9})\)", re.DOTALL)
NESTED = (dict, list, tuple)  # Parquet's maps are lists of pairs.
_SIZED = (str, bytes, *NESTED)
# Parquet also has dates and decimals.
encode_json = json.JSONEncoder(ensure_ascii=False, default=str).encode

# The way to a value in a row: its cell's place, then names in objects and places in lists.
Steps = tuple[Any, ...]


class MissingColumn(InputError):
    pass


class Record(NamedTuple):
    """One row of an input file, in any format: its number, column names and cells.

    A cell is found by a key: a name, a numbered name like `text (column 2)`, or a path like `a.b`.
    """

    number: int
    names: Sequence[str]
    cells: Sequence[Any]
    # What fits under no name: a line that is not a JSON object, or cells past the header's end.
    unread: Sequence[str] = ()
    # With too few cells, as with too many, any of them may be under the wrong name.
    is_short: bool = False
    # A comment system's export says that the comment was deleted, or is spam.
    is_removed: bool = False

    @property
    def size(self) -> int:
        """About how many characters it holds."""
        size, waiting = 0, [*self.cells, *self.unread]
        while waiting:
            value = waiting.pop()
            size += len(value) if isinstance(value, _SIZED) else 1
            if isinstance(value, NESTED):
                waiting += [*value, *value.values()] if isinstance(value, dict) else value
        return size

    @property
    def as_dict(self) -> dict[str, Any]:
        return dict(zip(self.names, self.cells, strict=True))

    def get(self, key: str) -> Any:
        """Return the value at a key, or None if there is none."""
        steps = self.steps(key)
        cell = self.cells[steps[0]] if steps else None
        for name in steps[1:]:
            cell = cell.get(name) if isinstance(cell, dict) else None
        return cell

    def at(self, steps: Steps) -> Any:
        return reduce(getitem, steps, self.cells)

    def steps(self, key: str) -> Steps:
        """Turn a key into the steps that lead to its value, or () if no column matches."""
        if key in self.names:
            return (self.names.index(key),)
        if found := _NUMBERED.fullmatch(key):
            return (int(found[2]) - 1,)
        first, *rest = key.split(".")
        return (self.names.index(first), *rest) if first in self.names else ()

    def walk(self) -> Iterator[tuple[Steps, Any]]:
        """Yield every value at any depth with its steps, each container before its members."""
        waiting: list[tuple[Steps, Any]] = [((), list(self.cells))]
        while waiting:
            steps, value = waiting.pop()
            if steps:
                yield steps, value
            if isinstance(value, NESTED):
                members = value.items() if isinstance(value, dict) else enumerate(value)
                waiting += reversed([((*steps, step), member) for step, member in members])

    def with_values(self, values: Mapping[Steps, Any]) -> "Record":
        """Return a copy with these values replaced. Each must exist, and not be in another."""
        cells = list(self.cells)
        copies, pairs = {id(cells)}, []
        for (*way, last), value in values.items():
            holder: Any = cells
            for step in way:
                if id(inner := holder[step]) not in copies:
                    holder[step] = dict(inner) if isinstance(inner, dict) else list(inner)
                    copies.add(id(holder[step]))
                    pairs += [(holder, step)] * isinstance(inner, tuple)
                holder = holder[step]
            holder[last] = value
        # Parquet takes a map's pairs only as tuples.
        for holder, step in reversed(pairs):
            holder[step] = tuple(holder[step])
        return self._replace(cells=cells)


def cell_as_text(value: Any) -> str:
    """Return text as it is, None as no text, and other values as JSON."""
    # A finite float's own text is its JSON, and a scan writes many.
    if isinstance(value, (dict, list, bool)) or (type(value) is float and not isfinite(value)):
        return encode_json(value)
    return "" if value is None else str(value)


def numbered(name: str, place: int) -> str:
    return f"{name} (column {place + 1})"


def unique_keys(names: Sequence[str]) -> list[str]:
    """Return a key for each column, adding the column's number where a name is repeated."""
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
    """Return the names that are in `wanted`, ignoring case and treating spaces as `_`."""
    plain = {name.strip().lower().replace(" ", "_") for name in wanted}
    return [name for name in names if name.strip().lower().replace(" ", "_") in plain]


def without_number(key: str) -> str:
    return found[1] if (found := _NUMBERED.fullmatch(key)) else key


def shifted_key(key: str, places: int) -> str:
    """Return the key of the same cell after `places` columns are inserted in front."""
    return (
        numbered(found[1], int(found[2]) - 1 + places)
        if (found := _NUMBERED.fullmatch(key))
        else key
    )
