"""What a teacher says of one sentence, for a student to copy."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ...backends.base import BaseTagger
from ...core.offsets import merge_ranges, overlapping_range
from ...core.posts import Mark, Post
from ...core.results import TOXIC
from ...core.words import find_words
from .voices import Halves

# Hard labels are clipped to this range, to resemble a teacher's probabilities.
_SURE_OF = (0.005, 0.95)


class Lesson(NamedTuple):
    """One training example for a student: a sentence, with soft targets for it and its words."""

    text: str  # With its disguises undone.
    logits: Halves  # For each comment label.
    # A row for each word: how surely it is to be marked, and then its share of each span type.
    words: Halves


def copy_labels(post: Post, student: BaseTagger) -> Iterator[Lesson]:
    """Yield a lesson from a post's own labels, if it has any words. A missing label is NaN."""
    labels = {**post.cats, TOXIC: post.toxicity}
    shares = np.array([labels.get(name) for name in student.settings.comment_labels], float)
    if len(words := read_marks(post, student)):
        logits = logit(shares.clip(*_SURE_OF)).astype(np.float16)
        yield Lesson(student.read(post.text).text, logits, words)


def read_marks(post: Post, student: BaseTagger) -> Halves:
    """Return a lesson's `words`, as shares of the raters who marked anything, or NaN if unrated."""
    plain, types = student.read(post.text), student.settings.span_types
    words = plain.in_original(find_words(plain.text))
    counts = np.zeros((len(words), 1 + len(types)))
    raters = [*filter(None, post.ratings or [tuple(Mark(*one, "") for one in post.ranges)])]
    for marks in raters:
        counts[:, 0] += overlapping_range(words, merge_ranges(mark[:2] for mark in marks)) >= 0
        for start, end, kind in [mark for mark in marks if mark.type in types]:
            counts[:, 1 + types.index(kind)] += overlapping_range(words, [(start, end)]) >= 0
    counts[:, 0] /= max(1, len(raters)) if post.opinions else np.nan
    counts[:, 1:] /= counts[:, 1:].sum(1, keepdims=True).clip(min=1)
    return counts.astype(np.float16)
