"""How the number of different toxic words grows with a corpus."""

import random
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from ...core.offsets import Range, overlapping_range
from ...core.posts import Post
from ...core.words import split_words
from ..figures import draw_lines, write_csv

_POINTS = 20
_SHUFFLES = 10


def list_marked_words(text: str, ranges: Sequence[Range]) -> dict[int, str]:
    """Return the lower-cased words that the ranges touch, by index, leaving out punctuation."""
    words, places = split_words(text)
    marked = compress(enumerate(words), overlapping_range(places, ranges) >= 0)
    return {place: word.lower() for place, word in marked if word[0].isalnum()}


def count_toxic_words(posts: Sequence[Post]) -> dict[int, float]:
    """Return the mean number of distinct toxic words in random subsets of each of several sizes."""
    words = [set(list_marked_words(post.text, post.ranges).values()) for post in posts]
    rng, counts = random.Random(0), np.zeros(len(posts))
    for _ in range(_SHUFFLES):
        seen: set[str] = set()
        for index, own in enumerate(rng.sample(words, len(words))):
            seen |= own
            counts[index] += len(seen)
    sizes = np.ceil(np.arange(1, _POINTS + 1) * len(posts) / _POINTS).astype(int).tolist()
    return {size: float(counts[size - 1]) / _SHUFFLES for size in sizes}


def save_vocabulary(counts: dict[int, float], folder: Path) -> None:
    write_csv(folder / "vocabulary.csv", ["posts", "toxic_words"], counts.items())
    lines = {"": {0: 0.0} | counts}
    draw_lines(folder / "vocabulary.png", lines, xlabel="Posts", ylabel="Different toxic words")
