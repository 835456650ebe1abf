"""A post as GPT-2 writes it: plain text, with a marker on either side of each span."""

from collections.abc import Iterable
from typing import NamedTuple

from .offsets import merge_ranges, trim
from .posts import Mark, Post


class Marker(NamedTuple):
    opens: bool
    # Of the span that it opens, where spans have labels.
    label: str = ""


OPEN, CLOSE = Marker(opens=True), Marker(opens=False)


class MarkingError(ValueError):
    """The markers do not describe spans. The message is the reason's name."""


def mark(text: str, marks: Iterable[Mark]) -> list[str | Marker]:
    """Put the markers in. A span keeps the space before it, as GPT-2's pieces do."""
    parts: list[str | Marker] = []
    done = 0
    for start, end, label in marks:
        if start > done and text[start - 1] == " ":
            start -= 1
        parts += [text[done:start], OPEN._replace(label=label), text[start:end], CLOSE]
        done = end
    return [part for part in [*parts, text[done:]] if part]


def unmark(parts: Iterable[str | Marker]) -> Post:
    """Take the markers out. The spans have no white space at their edges."""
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
    """A post that keeps its spans' labels, if they have any, as the work of its one rater."""
    own = tuple(marks)
    ratings = (own,) if any(one.type for one in own) else ()
    return Post(text, merge_ranges(one[:2] for one in own), ratings)
