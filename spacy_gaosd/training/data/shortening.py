"""Cutting posts down to the sentences that there is most to learn from.

A model that reads sentences learns next to nothing from the plainly harmless ones, which are
most of the text and so most of the cost.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ...core.offsets import Range
from ...core.posts import Post, with_text
from ...core.sentences import split_sentences

# Characters to keep. A post without span labels keeps more, as its abuse could be anywhere.
_ROOM_WITH_SPANS, _ROOM_WITHOUT = 120, 260


def shorten(posts: Sequence[Post], suspect: Callable[[list[str]], list[float]]) -> Iterator[Post]:
    """Keep each post's marked sentences, then those that `suspect` scores highest and that fit."""
    sentences = [split_sentences(post.text) for post in posts]
    texts = [post.text[a:b] for post, own in zip(posts, sentences, strict=True) for a, b in own]
    scores = iter(suspect(texts))
    for post, own in zip(posts, sentences, strict=True):
        marks = [*post.ranges, *(mark[:2] for marks in post.ratings for mark in marks)]
        kept = [(a, b) for a, b in own if any(start < b and a < end for start, end in marks)]
        is_placed = post.has_span_labels and (marks or not post.ratings)
        room = (_ROOM_WITH_SPANS if is_placed else _ROOM_WITHOUT) - sum(b - a for a, b in kept)
        for _, (a, b) in sorted(zip(islice(scores, len(own)), own, strict=True), reverse=True):
            if (a, b) in kept:
                continue
            if kept and b - a > room:
                break
            kept.append((a, b))
            room -= b - a
        yield post if len(kept) == len(own) else _keep_only(post, sorted(kept))


def _keep_only(post: Post, kept: Sequence[Range]) -> Post:
    text = "".join(post.text[start:end] for start, end in kept).rstrip()

    def moved(place: int) -> int:
        return min(len(text), sum(max(0, min(place, end) - start) for start, end in kept))

    return with_text(post, text, moved)
