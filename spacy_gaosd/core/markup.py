"""Marked text: a post as a run of text and of markers around its toxic spans."""

from collections.abc import Iterable
from enum import Enum

from .offsets import merge_ranges, trim
from .posts import Post


class Marker(Enum):
    OPEN = "open"
    CLOSE = "close"


class MarkingError(ValueError):
    """The markers do not describe spans. The message is the reason's name."""


def mark(post: Post) -> list[str | Marker]:
    """Put the markers in. A span keeps the space before it, as GPT-2's pieces do."""
    parts: list[str | Marker] = []
    done = 0
    for start, end in post.ranges:
        if start > done and post.text[start - 1] == " ":
            start -= 1
        parts += [post.text[done:start], Marker.OPEN, post.text[start:end], Marker.CLOSE]
        done = end
    return [part for part in [*parts, post.text[done:]] if part]


def unmark(parts: Iterable[str | Marker]) -> Post:
    """Take the markers out. The ranges have no white space at their edges."""
    text = ""
    ranges = []
    opened_at: int | None = None
    for part in parts:
        if isinstance(part, str):
            text += part
        elif part is Marker.OPEN and opened_at is None:
            opened_at = len(text)
        elif part is Marker.CLOSE and opened_at is not None:
            ranges.append(trim(text, opened_at, len(text)))
            opened_at = None
        else:
            raise MarkingError("unbalanced")
    if opened_at is not None:
        raise MarkingError("unbalanced")
    if any(start == end for start, end in ranges):
        raise MarkingError("empty_span")
    return Post(text, merge_ranges(ranges))
