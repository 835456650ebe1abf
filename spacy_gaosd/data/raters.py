"""The per-rater files behind SemEval's labels, and the held-out posts that they pick out."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..offsets import Post
from .fingerprints import fingerprint
from .tables import read_columns

# With this many, the gold is the raters' majority, as in the test set. With fewer it is their
# union, which is three times as long and calls for a lower threshold.
_MARKERS_AS_IN_TEST = 3


def count_markers(folder: Path) -> dict[str, int]:
    """For each comment's text, the number of raters who marked a span in it."""
    marking = {cells[0] for _, cells in read_columns(folder / "spans.csv", ["annotation"])}
    ratings = read_columns(folder / "annotations.csv", ["annotation", "comment_id"])
    per_comment = Counter(comment for _, (rating, comment) in ratings if rating in marking)
    markers: dict[str, int] = {}
    comments = read_columns(folder / "comments.csv", ["comment_id", "comment_text"])
    for _, (comment, text) in comments:
        markers[text] = max(markers.get(text, 0), per_comment[comment])
    return markers


def choose_held_out(
    train: Sequence[Post], dev: Sequence[Post], markers: dict[str, int], *, share: float, seed: int
) -> list[Post]:
    """Of the posts that are labelled like the test set, take dev's and a share of train's."""
    from_train, from_dev = (
        [post for post in posts if markers.get(post.text, 0) >= _MARKERS_AS_IN_TEST]
        for posts in (train, dev)
    )
    drawn = random.Random(seed).sample(from_train, round(share * len(from_train)))
    return list({fingerprint(post.text): post for post in [*drawn, *from_dev]}.values())
