"""Converting posts to and from what GPT-2 writes: text with a marker on each side of a span."""

from collections.abc import Iterable
from typing import NamedTuple

from .offsets import merge_ranges, trim
from .posts import Mark, Post


class Marker(NamedTuple):
    """The start or the end of a span."""

    opens: bool
    # The label of the span that this marker opens, if spans have labels.
    label: str = ""


OPEN, CLOSE = Marker(opens=True), Marker(opens=False)


class MarkingError(ValueError):
    """The markers do not form valid spans. The message is "unbalanced" or "empty_span"."""


def mark(text: str, marks: Iterable[Mark]) -> list[str | Marker]:
    """Insert markers around each span. A span keeps the space before it, as GPT-2's tokens do."""
    parts: list[str | Marker] = []
    done = 0
    for start, end, label in marks:
        if start > done and text[start - 1] == " ":
            start -= 1
        parts += [text[done:start], OPEN._replace(label=label), text[start:end], CLOSE]
        done = end
    return [part for part in [*parts, text[done:]] if part]


def unmark(parts: Iterable[str | Marker]) -> Post:
    """Return the post that the parts describe, with white space trimmed from its spans."""
    text, marks = "", []
    opened: tuple[int, str] | None = None
    for part in parts:
        if isinstance(part, str):
            text += part
        elif part.opens and opened is None:
            opened = len(text), part.label
        elif not part.opens and opened is not None:
            marks.append(Mark(*trim(text, opened[0], len(text)), opened[1]))
            opened = None
        else:
            raise MarkingError("unbalanced")
    if opened is not None:
        raise MarkingError("unbalanced")
    if any(start == end for start, end, _ in marks):
        raise MarkingError("empty_span")
    return with_marks(text, marks)


def with_marks(text: str, marks: Iterable[Mark]) -> Post:
    """Return a post with these spans. If they have labels, store them as one rater's marks."""
    own = tuple(marks)
    ratings = (own,) if any(one.type for one in own) else ()
    return Post(text, merge_ranges(one[:2] for one in own), ratings)
