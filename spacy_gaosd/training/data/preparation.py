"""The corpora beyond SemEval's three: more to train on, and real traffic to measure on."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...core.posts import Post, fingerprint, text_hash
from .comments import read_comments, split_of
from .raters import read_rated
from .synthetic import read_held_out_templates


class Official(NamedTuple):
    """SemEval's released splits, and the posts that we hold out from train and dev."""

    train: Sequence[Post]
    dev: Sequence[Post]
    test: Sequence[Post]
    held_out: Sequence[Post]


class LeakFilter:
    """A filter that drops repeated texts and leaks, which are twins of the off-limits posts."""

    def __init__(self, off_limits: Iterable[Post]) -> None:
        self._off_limits = {fingerprint(post.text) for post in off_limits}
        self._seen: set[str] = set()
        self.leaks = 0

    def without_leaks(self, posts: Iterable[Post]) -> Iterator[Post]:
        for post in posts:
            if fingerprint(post.text) in self._off_limits:
                self.leaks += 1
            else:
                yield post

    def __call__(self, posts: Iterable[Post]) -> list[Post]:
        kept = []
        for post in self.without_leaks(posts):
            if (key := fingerprint(post.text)) not in self._seen:
                self._seen.add(key)
                kept.append(post)
        return kept


def prepare_corpora(
    official: Official, assets: Path, *, own: Path | None, max_own: int
) -> tuple[dict[str, list[Post]], int]:
    """Return each corpus by its file's name, and the number of leaks that were dropped."""
    traffic: dict[str, list[Post]] = {"train": [], "dev": [], "test": []}
    for post in read_comments(assets / "civil_comments_validation_subsample.csv"):
        traffic[split_of(post.text)].append(post)
    # The official splits stay as released, so a comment that train has cannot be measured on.
    unseen = LeakFilter(official.train)
    rated = read_rated(assets)
    templates = assets / "en_sentence_templates.csv"
    for_measuring = {
        "comments-dev": unseen(traffic["dev"]),
        "comments-test": unseen(traffic["test"]),
        "templates-test": list(read_held_out_templates(templates)),
        "rated-test": _with_ratings(official.test, rated),
    }

    keep = LeakFilter(
        chain(official.dev, official.held_out, official.test, *for_measuring.values())
    )
    ratings = list(keep.without_leaks(_with_ratings(official.train, rated)))
    keep(official.train)
    comments = chain(traffic["train"], read_comments(assets / "civil_comments.csv"))
    # By hash, so that a file of millions of rows is sampled as it is read.
    sample = heapq.nsmallest(
        max_own, read_comments(own) if own else [], key=lambda post: text_hash(post.text)
    )
    for_training = {
        "ratings": ratings,
        "rated": keep(rated.values()),
        "comments": keep(comments),
        "own": keep(sample),
    }
    extra = {f"extra/{name}": posts for name, posts in for_training.items()}
    return extra | for_measuring, keep.leaks + unseen.leaks


def _with_ratings(posts: Iterable[Post], rated: dict[str, Post]) -> list[Post]:
    """Return the rated posts with each rater's marks, keeping the released gold ranges."""
    return [rated[post.text]._replace(ranges=post.ranges) for post in posts if post.text in rated]
