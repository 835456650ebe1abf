"""The CSV format of SemEval-2021 Task 5: a list of toxic character offsets, and the text."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import InputError
from ..core.offsets import ranges_from_offsets
from ..core.posts import Post
from .corpus import require_length
from .tables import read_columns


def read_semeval(path: Path, *, encoding: str = "utf-8") -> Iterator[Post]:
    for place, (cell, text) in read_columns(path, ["spans", "text"], encoding=encoding):
        require_length(place, text)
        offsets = _parse_offsets(cell, place)
        for offset in offsets:
            if not 0 <= offset < len(text):
                raise InputError(
                    f"{place}: offset {offset} is outside the text, "
                    f"which has {len(text)} characters."
                )
        yield Post(text, ranges_from_offsets(offsets))


def _parse_offsets(cell: str, place: str) -> list[int]:
    try:
        offsets = json.loads(cell)
    except (ValueError, RecursionError):
        offsets = None
    if not isinstance(offsets, list) or any(type(offset) is not int for offset in offsets):
        raise InputError(
            f"{place}: spans must be a list of character offsets, such as [4, 5, 6] or [], "
            f"not {cell[:40]!r}."
        )
    return offsets
