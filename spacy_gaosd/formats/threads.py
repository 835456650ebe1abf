"""Replies: the objects, at any depth of a row, that have text under the row's own key."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from .json_rows import as_record
from .records import NESTED, Record, Steps

PATH_NAME = "toxic_path"


class Reply(NamedTuple):
    """A comment that is nested inside a row."""

    steps: Steps  # From the row to the reply.
    record: Record  # Without its own replies, and with its place under PATH_NAME.
    text_keys: Sequence[str]


def find_replies(row: Record, text_keys: Sequence[str]) -> list[Reply]:
    """Return the row's replies, at any depth, in the order of the file."""
    if not any(isinstance(cell, NESTED) for cell in row.cells):
        return []
    keys_at = _find_keys(row, text_keys)
    inner: dict[Steps, list[Steps]] = {steps: [] for steps in [(), *keys_at]}
    for steps in keys_at:
        owner = find_owner(steps[:-1], inner)
        inner[owner].append(steps[len(owner) :])

    replies = []
    for steps, keys in keys_at.items():
        path = ".".join(map(str, [row.names[steps[0]], *steps[1:]]))
        record = as_record(row.number, row.at(steps) | {PATH_NAME: path})
        below = [(record.names.index(name), *rest) for name, *rest in inner[steps]]
        replies.append(Reply(steps, without_replies(record, below), keys))
    return replies


def without_replies(record: Record, replies: Iterable[Steps]) -> Record:
    """Return a copy with None in place of each reply, or of the outermost list that holds it."""
    holders = {steps[: _count_before_list(steps)] for steps in replies}
    outermost = [one for one in holders if not any(one[:n] in holders for n in range(len(one)))]
    return record.with_values(dict.fromkeys(outermost))


def find_owner(steps: Steps, comments: Container[Steps]) -> Steps:
    """Return the steps to the innermost comment around a value. The row's own are ()."""
    while steps and steps not in comments:
        steps = steps[:-1]
    return steps


def _find_keys(row: Record, text_keys: Sequence[str]) -> dict[Steps, list[str]]:
    """Map the steps to each reply to the keys of its text.

    With the key `snippet.text`, the reply is the object that holds the `snippet`.
    """
    own = set(map(row.steps, text_keys))
    paths = [[key] if key in row.names else key.split(".") for key in text_keys]
    by_name = {path[-1]: path for path in paths}
    keys_at: dict[Steps, list[str]] = {}
    for steps, value in row.walk():
        path = by_name.get(steps[-1])
        if path and steps not in own and not isinstance(value, dict):
            lengths = range(1, min(len(path), len(steps) - 1) + 1)
            shared = max(n for n in lengths if list(steps[-n:]) == path[-n:])
            keys_at.setdefault(steps[:-shared], []).append(".".join(path[-shared:]))
    return keys_at


def _count_before_list(steps: Steps) -> int:
    return next((n for n in range(1, len(steps)) if isinstance(steps[n], int)), len(steps))
