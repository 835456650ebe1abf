"""Labelled texts, and fingerprints that tell whether two texts are the same post."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from .offsets import Range, merge_ranges, ranges_from_offsets

# "other" is first because a model that has seen no types scores them all alike.
SPAN_TYPES = ("other", "insult", "profanity", "identity_attack", "threat", "sexual")
KINDS = SPAN_TYPES[1:]
HARMLESS = "harmless"


class Mark(NamedTuple):
    """A range that one rater marked. Its type is in SPAN_TYPES, or is "" if none was given."""

    start: int
    end: int
    type: str


class Post(NamedTuple):
    """A text with its gold labels, for training or evaluation."""

    text: str
    # The gold ranges: sorted, and not touching.
    ranges: list[Range]
    # What each rater marked. If there are any, training learns from these instead.
    ratings: tuple[tuple[Mark, ...], ...] = ()
    # The label of the whole comment, from 0 to 1.
    toxicity: float | None = None
    # False for a toxic comment that nobody has marked.
    has_span_labels: bool = True
    # How much the post counts in the loss. It is not saved in a corpus.
    weight: float = 1.0
    # The comment's other labels. A missing one is unknown, and takes no part in the loss.
    cats: Mapping[str, float] = {}

    @property
    def opinions(self) -> list[list[Range]]:
        """The ranges to learn from: each rater's, or else the gold. Their mean is a soft label."""
        if self.ratings:
            return [merge_ranges(mark[:2] for mark in marks) for marks in self.ratings]
        return [self.ranges] if self.has_span_labels else []


def majority_ranges(ratings: Sequence[Sequence[Mark]], *, with_ties: bool = False) -> list[Range]:
    """Return the ranges that over half of the raters marked, or at least half `with_ties`."""
    votes = Counter(
        offset
        for marks in ratings
        for start, end in merge_ranges(mark[:2] for mark in marks)
        for offset in range(start, end)
    )
    return ranges_from_offsets(
        offset for offset, count in votes.items() if 2 * count + with_ties > len(ratings)
    )


def with_text(post: Post, text: str, moved: Callable[[int], int]) -> Post:
    """Return the post with an edited text. `moved` maps each old offset to its new one."""
    return post._replace(
        text=text,
        ranges=[(moved(start), moved(end)) for start, end in post.ranges],
        ratings=tuple(
            tuple(Mark(moved(start), moved(end), kind) for start, end, kind in marks)
            for marks in post.ratings
        ),
    )


def labelled_comment(text: str, toxicity: float) -> Post:
    """Make a post from a comment's label. A clean one has no spans; a toxic one's are unknown."""
    return Post(text, [], toxicity=toxicity, has_span_labels=not is_toxic(toxicity))


def is_toxic(toxicity: float) -> bool:
    return toxicity >= 0.5


def kind_of(post: Post) -> str:
    """Return the post's highest-labelled kind, "other" if it has none, or HARMLESS if clean."""
    if not (post.ranges or is_toxic(post.toxicity or 0)):
        return HARMLESS
    return max(SPAN_TYPES, key=lambda kind: post.cats.get(kind, 0))


def fingerprint(text: str) -> str:
    """Return the text's letters and digits in lower case, or the text itself if it has none."""
    return "".join(filter(str.isalnum, text.lower())) or text


def text_hash(text: str) -> int:
    """Return a 64-bit hash of the text's fingerprint, which is the same on every machine."""
    digest = hashlib.sha256(fingerprint(text).encode(errors="replace")).digest()
    return int.from_bytes(digest[:8])
