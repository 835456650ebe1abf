"""Rows from JSON and JSON Lines, however deep in them they lie."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..core.errors import InputError
from .json_values import is_unfinished
from .records import Record

PARENT = "parent."
# Enough to show a user the keys, without walking a whole export.
_DEEPEST, _ITEMS_TO_LOOK_AT = 8, 100


def read_json_lines(lines: Iterable[str], name: str) -> Iterator[Record]:
    """Yield a record for each line. One that is not an object is kept as it was written."""
    for number, line in enumerate(lines, start=1):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            if line[0] == "{" and line[-1] not in "\r\n" and is_unfinished(error):
                raise InputError(f"{name} is cut off in the middle of line {number}.") from None
            row = None
        if isinstance(row, dict):
            yield as_record(number, row)
        elif line.strip():
            yield Record(number, [], [], [line.rstrip("\r\n")])


def as_record(number: int, value: Any) -> Record:
    """Make a record from a JSON value. A value that is not an object goes in `unread`."""
    if isinstance(value, dict):
        return Record(number, list(value), list(value.values()))
    return Record(number, [], [], [json.dumps(value, ensure_ascii=False, default=str)])


def list_paths(records: Iterable[Record]) -> dict[str, str]:
    """Map each nested string's dotted key to the path of the innermost list around it, or ""."""
    paths: dict[str, str] = {}

    def visit(path: str, value: Any, rows: str, depth: int) -> None:
        if isinstance(value, dict) and depth < _DEEPEST:
            for name, member in value.items():
                visit(f"{path}.{name}", member, rows, depth + 1)
        elif isinstance(value, list):
            for item in value[:_ITEMS_TO_LOOK_AT]:
                if isinstance(item, dict):
                    visit(path, item, path, depth)
        elif depth and isinstance(value, str):
            paths.setdefault(path, rows)

    for record in records:
        for name, cell in zip(record.names, record.cells, strict=True):
            visit(name, cell, "", 0)
    return paths


def rows_inside(records: Iterable[Record], path: str) -> Iterator[Record]:
    """Yield a record for each item at `path`, with its parents' plain values as `parent.*`."""
    number = 0
    for record in records:
        for item in [None] if record.unread else _items(record.as_dict, path.split("."), {}):
            number += 1
            yield record._replace(number=number) if record.unread else as_record(number, item)


def _items(value: Any, steps: Sequence[str], around: dict[str, Any]) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _items(item, steps, around)
    elif not isinstance(value, dict):
        yield value
    elif not steps:
        yield value | around
    elif value.get(steps[0]) is None:
        # It may be a comment of another shape, so it gets a row and a status.
        yield value
    else:
        plain = {
            PARENT + name: member
            for name, member in value.items()
            if not isinstance(member, dict | list)
        }
        yield from _items(value[steps[0]], steps[1:], around | plain)
