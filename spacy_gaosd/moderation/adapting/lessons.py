"""What adapting needs to know of a decision. A pipeline stores these, and not the comments."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import srsly

from ...core.offsets import Range


class Example(NamedTuple):
    """A comment, and what a moderator said of it."""

    text: str
    # None in a corpus that has only spans.
    is_toxic: bool | None
    # None if nobody has gone through its words.
    ranges: list[Range] | None
    # In seconds since 1970.
    time: float


class Lesson(NamedTuple):
    """What adapting keeps of one moderator's decision, in place of the comment's text.

    A term is a word or a short marked phrase.
    """

    text_hash: int
    is_toxic: bool | None
    time: float
    # These two have an entry for each sentence that the decision can be about.
    logits: Sequence[Sequence[float]]
    terms: Sequence[Sequence[str]]
    # The terms in the moderator's spans or, if they marked none, in the pipeline's.
    marked: Sequence[str]
    # The moderator's spans, but for rude words that were marked already, and the words from
    # which they took the mark away.
    added: Sequence[str]
    cleared: Sequence[str]
    # For a comment labelled clean, the hashed word pairs of its likely threats and group attacks.
    kept_pairs: Sequence[int]


def pack(lessons: Iterable[Lesson], known: Container[str]) -> bytes:
    """Serialise lessons to store in a pipeline.

    Terms that are not `known` are left out, since a rare word can reveal whose comment it was.
    """

    def without_rare(lesson: Lesson) -> Lesson:
        terms = [[term for term in own if term in known] for own in lesson.terms]
        return lesson._replace(terms=terms, marked=[v for v in lesson.marked if v in known])

    return srsly.msgpack_dumps([[*without_rare(lesson)] for lesson in lessons])


def unpack(packed: bytes) -> list[Lesson]:
    return [Lesson(*fields) for fields in srsly.msgpack_loads(packed)] if packed else []
