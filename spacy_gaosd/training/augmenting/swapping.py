"""Putting other spans, with the same labels, into labelled sentences."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...core.markers import with_marks
from ...core.posts import Mark, Post
from .documents import marks_of

_SHARE_WITH_A_DECOY = 0.2


def list_spans(sentences: Iterable[Post]) -> dict[str, list[str]]:
    """Return the texts of each label's spans, repeats included."""
    texts = defaultdict(list)
    for sentence in sentences:
        for start, end, label in marks_of(sentence):
            texts[label].append(sentence.text[start:end])
    return dict(texts)


def with_decoys(
    posts: Iterable[Post], frames: Sequence[Post], ordinary: Sequence[str], rng: random.Random
) -> Iterator[Post]:
    """Append a decoy to some posts: a frame with unmarked, ordinary words in place of its spans.

    Otherwise a model could learn the frames by heart, and mark whatever stands in them.
    """
    decoys = swap_spans(frames, dict.fromkeys(list_spans(frames), ordinary), rng)
    for post in posts:
        has_decoy = ordinary and rng.random() < _SHARE_WITH_A_DECOY
        yield post._replace(text=f"{post.text} {next(decoys).text}") if has_decoy else post


def swap_spans(
    sentences: Sequence[Post], stock: Mapping[str, Sequence[str]], rng: random.Random
) -> Iterator[Post]:
    """Endlessly yield a random sentence, with each span replaced from its label's stock."""
    while True:
        post, text, marks, done = rng.choice(sentences), "", [], 0
        for start, end, label in marks_of(post):
            text += post.text[done:start]
            new, done = rng.choice(stock.get(label) or [post.text[start:end]]), end
            marks.append(Mark(len(text), len(text) + len(new), label))
            text += new
        yield with_marks(text + post.text[done:], marks)
