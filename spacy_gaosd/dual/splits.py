"""The posts that a run works with."""

import random
from typing import NamedTuple

from ..data.corpus import read_corpus
from ..data.fingerprints import fingerprint
from ..errors import InputError
from ..posts import Post, is_toxic
from .settings import RunSettings


class Extra(NamedTuple):
    """Posts for the tagger alone. The generator and its reward never see them."""

    posts: list[Post]
    per_epoch: int

    def for_epoch(self, epoch: int) -> list[Post]:
        """Epochs take turns through the posts, so none comes twice before all have come."""
        first = (epoch - 1) * self.per_epoch
        return [
            self.posts[index % len(self.posts)] for index in range(first, first + self.per_epoch)
        ]


class Splits(NamedTuple):
    originals: list[Post]
    dev: list[Post]
    off_limits: list[Post]  # Texts alone: a sample that equals one of them is dropped.
    extra: dict[str, Extra]

    @property
    def training_posts(self) -> list[Post]:
        return [*self.originals, *(post for extra in self.extra.values() for post in extra.posts)]

    def count_posts(self, epochs: int) -> dict[str, int]:
        """How many different posts of each corpus a run of this length sees."""
        counts = {"train": len(self.originals)}
        if rated := sum(bool(post.ratings) for post in self.originals):
            counts["train_with_ratings"] = rated
        seen = list(self.originals)
        for name, extra in self.extra.items():
            counts[name] = min(len(extra.posts), epochs * extra.per_epoch)
            seen += extra.posts[: counts[name]]
        labels = [post.toxicity for post in seen if post.toxicity is not None]
        return counts | {"labelled_clean": sum(not is_toxic(label) for label in labels)}


def read_splits(settings: RunSettings, key: str) -> Splits:
    paths = settings.paths
    train, dev, held_out, test, ratings = (
        read_corpus(path, key) if path else []
        for path in (paths.train, paths.dev, paths.held_out, paths.test, paths.ratings)
    )
    set_aside = {fingerprint(post.text) for post in held_out}
    rated = {post.text: post for post in ratings}
    originals = [
        rated.get(post.text, post) for post in train if fingerprint(post.text) not in set_aside
    ]
    if not any(post.ranges for post in originals):
        raise InputError(f"{paths.train} has no toxic span to learn from, outside held-out posts.")

    off_limits = [Post(post.text, []) for post in [*dev, *held_out, *test]]
    leaks = {fingerprint(post.text) for post in off_limits}
    extra = {}
    for name, source in settings.extra.items():
        posts = read_corpus(source.path, key, may_be_empty=True)
        if posts := [post for post in posts if fingerprint(post.text) not in leaks]:
            random.Random(settings.training.seed).shuffle(posts)
            extra[name] = Extra(posts, min(len(posts), source.per_epoch or len(posts)))
    return Splits(originals, dev, off_limits, extra)
