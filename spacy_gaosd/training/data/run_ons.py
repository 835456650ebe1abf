"""Sentences with no stop between them, as people type in a chat.

The model then reads them as one, and must learn that harmless words do not dilute an attack.
"""

import random
import re
from collections.abc import Iterable, Iterator, Sequence

from ...core.posts import Post, with_text
from ...core.sentences import split_sentences

_STOP = re.compile(r"""[.!?]*["'”’)\]]{0,3}\s*$""")
_SHARE_OF_POSTS = 0.25
_LONGEST_FILLER = 120


def run_some_together(posts: Iterable[Post], rng: random.Random) -> Iterator[Post]:
    for post in posts:
        if rng.random() < _SHARE_OF_POSTS:
            parts = [post.text[start:end] for start, end in split_sentences(post.text)]
            post = post._replace(text="".join([*map(_without_stop, parts[:-1]), *parts[-1:]]))
        yield post


def with_harmless_words(
    posts: Iterable[Post], harmless: Sequence[str], rng: random.Random
) -> Iterator[Post]:
    """Run each post on into a harmless sentence, or one into it."""
    fillers = [text for text in harmless if len(text) <= _LONGEST_FILLER]
    for post in posts if fillers else []:
        filler = rng.choice(fillers)
        if rng.random() < 0.5:
            yield post._replace(text=f"{_without_stop(post.text)} {filler}")
        else:
            yield with_text(post, f"{_without_stop(filler)} {post.text}", (len(filler) + 1).__add__)


def _without_stop(sentence: str) -> str:
    """Spaces take its place, so that no span moves."""
    return _STOP.sub("", sentence, count=1).ljust(len(sentence))
