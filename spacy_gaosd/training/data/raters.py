"""The per-rater files behind SemEval's labels, and the held-out posts that they pick out."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.posts import Mark, Post, fingerprint, majority_ranges
from ...formats.tables import read_columns

# If this many raters marked a post, its gold is their majority, as in the test set. With fewer
# it is their union, which is three times as long and calls for a lower threshold.
_MARKERS_AS_IN_TEST = 3
_TYPES = {
    "Insult": "insult",
    "Profane/Obscene": "profanity",
    "Identity based Attack": "identity_attack",
    "Threat": "threat",
    "Other Toxicity": "other",
}


def read_rated(folder: Path) -> dict[str, Post]:
    """Return each rated post, keyed by its text.

    All are toxic, but they get no comment label: they would outnumber the clean comments two to
    one, and the comment score would learn that most comments are toxic.
    """
    marks = _read_marks(folder / "spans.csv")
    ratings = defaultdict(list)
    rows = read_columns(folder / "annotations.csv", ["annotation", "comment_id"])
    for _, (rating, comment) in rows:
        ratings[comment].append(marks.get(rating, []))
    posts: dict[str, Post] = {}
    rows = read_columns(folder / "comments.csv", ["comment_id", "comment_text"])
    for _, (comment, text) in rows:
        post = _rated_post(text, ratings[comment])
        # Some texts were rated twice.
        if text not in posts or count_markers(post) > count_markers(posts[text]):
            posts[text] = post
    return posts


def count_markers(post: Post) -> int:
    """Return how many raters marked at least one span."""
    return sum(map(bool, post.ratings))


def choose_held_out(
    train: Sequence[Post], dev: Sequence[Post], rated: dict[str, Post], *, share: float, seed: int
) -> list[Post]:
    """Of the posts that are labelled like the test set, take dev's and a share of train's."""
    from_train, from_dev = (
        [post for post in posts if count_markers(rated.get(post.text, post)) >= _MARKERS_AS_IN_TEST]
        for posts in (train, dev)
    )
    drawn = random.Random(seed).sample(from_train, round(share * len(from_train)))
    return list({fingerprint(post.text): post for post in [*drawn, *from_dev]}.values())


def _read_marks(path: Path) -> dict[str, list[Mark]]:
    marks = defaultdict(list)
    rows = read_columns(path, ["annotation", "start", "end", "type"])
    for place, (rating, start, end, kind) in rows:
        if not (start.strip().isdecimal() and end.strip().isdecimal()):
            raise InputError(f"{place}: start and end must be character offsets.")
        # A few types are empty or cut off.
        marks[rating].append(Mark(int(start), int(end), _TYPES.get(kind, "")))
    return marks


def _rated_post(text: str, ratings: list[list[Mark]]) -> Post:
    """Make a post whose gold ranges are what most raters marked."""
    inside = tuple(
        tuple(
            Mark(min(start, end, len(text)), min(end, len(text)), kind) for start, end, kind in one
        )
        for one in ratings
    )
    return Post(text, majority_ranges(inside), inside)
