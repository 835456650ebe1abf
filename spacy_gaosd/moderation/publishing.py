"""Masking a scored row for the copy to publish."""

import re
from collections.abc import Iterator
from typing import Any

from ..core.results import Result
from ..formats.json_rows import PARENT
from ..formats.records import Record, Steps
from ..formats.threads import find_owner
from .copies import Copies
from .masks import Mask
from .scored_rows import ScoredRow

WITHHELD = "[not checked]"
REMOVED = "[removed]"
_NUMBER_OR_DATE = re.compile(r"[\d\s.,:/+TZ-]*")
_NAME_OF_ID = re.compile(
    r"(?:(?:^|[\W_])(?i:id|url|uri|link|permalink|slug|email|file)|Id|ID|Url|URL)s?\s*$"
)
# It has a digit, or joins its parts as addresses do.
_LIKE_AN_ID = re.compile(r"(?=.*(?:\d|\w[-_./@]\w))[\w./:@#%?=&+~-]+", re.ASCII)


def published_text(result: Result, mask: Mask) -> str:
    """Return a comment with the mask on, or a note in its place if it was not checked."""
    return mask.apply(result) if result.is_scored or result.status == "empty" else WITHHELD


def texts_for_publishing(row: ScoredRow, mask: Mask) -> list[Record]:
    """Return a record of only the published text, for the row's comment and for each reply."""
    number = row.record.number
    if row.record.is_removed:
        return [Record(number, ["text"], [REMOVED])]
    return [Record(number, ["text"], [published_text(one.result, mask)]) for one in row.comments]


def for_publishing(row: ScoredRow, mask: Mask) -> Record:
    """Return the row with each comment masked or withheld, and any copy of it in other cells."""
    if row.record.is_removed:
        # Whoever deletes a comment takes their name off it too, and a spammer's name is spam.
        named = [name for name in ("text", "author", "author_id") if name in row.record.names]
        return row.record.with_values(dict.fromkeys(map(row.record.steps, named), REMOVED))
    comments = {one.steps: one for one in row.comments}
    changes = dict.fromkeys(_parents_text(row), WITHHELD)
    results = [one.result for one in comments.values()]
    if all(one.is_scored and not (one.spans or one.is_flagged) for one in results):
        return row.record.with_values(changes)
    changes |= {steps: cell for one in comments.values() for steps, cell in _own_cells(one, mask)}
    copies = Copies(results, mask)
    for steps, value in row.record.walk():
        if steps not in changes and isinstance(value, str | bytes):
            names = [row.record.names[steps[0]], *(one for one in steps if isinstance(one, str))]
            owner = comments[find_owner(steps, comments)]
            changes[steps] = _other_cell(names[-1], value, owner, copies)
    return row.record.with_values(changes)._replace(unread=())


def _parents_text(row: ScoredRow) -> list[Steps]:
    """Return the steps to any `parent.*` text, which was copied into the row but not scored."""
    unscored = {PARENT + key.rpartition(".")[2] for key in row.text_keys} - {*row.text_keys}
    return [row.record.steps(one) for one in unscored if one in row.record.names]


def _own_cells(comment: ScoredRow, mask: Mask) -> Iterator[tuple[Steps, str]]:
    record, result = comment.record, comment.result
    for key, (start, end) in comment.cell_ranges.items():
        first, *rest = record.steps(key)
        # In its row, a reply is an object, whose cells go by name.
        steps = (*comment.steps, record.names[first] if comment.steps else first, *rest)
        text, masked = result.text[start:end], mask.apply(result, (start, end))
        if not result.is_scored and text.strip():
            yield steps, WITHHELD
        elif isinstance(record.get(key), str) or masked != text:
            yield steps, masked


def _other_cell(name: str, value: Any, owner: ScoredRow, copies: Copies) -> Any:
    """Return what to publish for a value that is not a comment's own text."""
    text = value if isinstance(value, str) else value.decode(errors="replace")
    names_fit = not (owner.record.unread or owner.record.is_short)
    is_named_id = names_fit and _NAME_OF_ID.search(name) and len(text.split(maxsplit=1)) == 1
    if is_named_id or _NUMBER_OR_DATE.fullmatch(text):
        return value
    if owner.result.status in ("malformed", "no_text"):
        # The comment may be in any of the cells.
        return WITHHELD
    if _LIKE_AN_ID.fullmatch(text) and not copies.is_comment(text):
        return value
    if copies.quotes_unchecked(text):
        return WITHHELD
    masked = copies.mask(text)
    return value if masked == text else masked
