"""Putting other spans, with the same labels, into labelled sentences."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...core.markup import with_marks
from ...core.posts import Mark, Post
from .documents import marks_of


def swap_spans(
    sentences: Sequence[Post], donors: Sequence[Post], rng: random.Random
) -> Iterator[Post]:
    """Without end, one of the sentences with each span replaced by one of the donors'."""
    texts = defaultdict(list)
    for donor in donors:
        for start, end, label in marks_of(donor):
            texts[label].append(donor.text[start:end])
    while True:
        post, text, marks, done = rng.choice(sentences), "", [], 0
        for start, end, label in marks_of(post):
            text += post.text[done:start]
            new, done = rng.choice(texts[label] or [post.text[start:end]]), end
            marks.append(Mark(len(text), len(text) + len(new), label))
            text += new
        yield with_marks(text + post.text[done:], marks)
