"""The posts that a run works with."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.posts import Post, fingerprint, is_toxic
from ..formats.corpus import read_corpus
from .settings import RunSettings

_FULL_PANEL = 3


class Extra(NamedTuple):
    """An extra corpus for the tagger alone. The generator and its reward never see it."""

    posts: list[Post]
    per_epoch: int
    self_labelled: bool = False

    def for_epoch(self, epoch: int) -> list[Post]:
        """Return the epoch's share of the posts. None repeats before all have been used."""
        # Self-labelled posts start in the second epoch, as an untrained tagger cannot label them.
        turn = epoch - 1 - self.self_labelled
        places = range(max(0, turn * self.per_epoch), (turn + 1) * self.per_epoch)
        return [self.posts[place % len(self.posts)] for place in places]


class Splits(NamedTuple):
    """A run's corpora. `originals` are the real training posts, as opposed to generated samples."""

    originals: list[Post]
    dev: list[Post]
    off_limits: list[Post]  # Texts alone: a sample that equals one of them is dropped.
    extra: dict[str, Extra]

    @property
    def training_posts(self) -> list[Post]:
        return [*self.originals, *(post for extra in self.extra.values() for post in extra.posts)]

    def without_twins(self) -> "Splits":
        """Drop training posts that are twins (same letters and digits) of off-limits posts."""
        # The official train split has a few twins of dev and test posts.
        twins = {fingerprint(post.text) for post in self.off_limits}
        return self._replace(
            originals=[one for one in self.originals if fingerprint(one.text) not in twins]
        )

    def count_posts(self, epochs: int) -> dict[str, int]:
        """Count the distinct posts of each corpus that a run of so many epochs sees."""
        counts = {"train": len(self.originals)}
        if rated := sum(bool(post.ratings) for post in self.originals):
            counts["train_with_ratings"] = rated
        seen = list(self.originals)
        for name, extra in self.extra.items():
            counts[name] = min(len(extra.posts), (epochs - extra.self_labelled) * extra.per_epoch)
            seen += extra.posts[: counts[name]]
        labels = [post.toxicity for post in seen if post.toxicity is not None]
        return counts | {"labelled_clean": sum(not is_toxic(label) for label in labels)}


def read_splits(settings: RunSettings, key: str) -> Splits:
    """Read a run's corpora, and keep held-out and reserved texts out of the training posts."""
    paths = settings.paths
    train, dev, held_out, test, ratings = (
        read_corpus(path, key) if path else []
        for path in (paths.train, paths.dev, paths.held_out, paths.test, paths.ratings)
    )
    path = settings.dual.off_limits
    reserved = read_corpus(Path(path), key) if path else []
    set_aside = {fingerprint(post.text) for post in [*held_out, *reserved]}
    rated = {post.text: post for post in ratings}
    originals = [
        rated.get(post.text, post) for post in train if fingerprint(post.text) not in set_aside
    ]
    originals = _choose_raters(_draw(originals, settings), settings)
    if not any(post.ranges for post in originals):
        raise InputError(f"{paths.train} has no toxic span to learn from, outside held-out posts.")

    off_limits = [Post(post.text, []) for post in [*dev, *held_out, *test, *reserved]]
    leaks = {fingerprint(post.text) for post in off_limits}
    extra = {}
    for name, source in settings.extra.items():
        posts = _choose_raters(read_corpus(source.path, key, may_be_empty=True), settings)
        if source.self_labelled:
            posts = [Post(post.text, []) for post in posts if not post.has_span_labels]
        if posts := [post for post in posts if fingerprint(post.text) not in leaks]:
            random.Random(settings.training.seed).shuffle(posts)
            per_epoch = min(
                len(posts), settings.dual.extra_scale * (source.per_epoch or len(posts))
            )
            extra[name] = Extra(posts, per_epoch, source.self_labelled)
    _require_posts_for_stages(settings, [post for one in extra.values() for post in one.posts])
    return Splits(originals, dev, off_limits, extra)


def _require_posts_for_stages(settings: RunSettings, extra: list[Post]) -> None:
    for stage in settings.dual.stages:
        if not {"comments": without_spans(extra), "own-spans": extra}.get(stage.learn, True):
            raise InputError(f"No corpus in [extra] has posts for the stage {stage.learn!r}.")


def _draw(posts: list[Post], settings: RunSettings) -> list[Post]:
    """Pick `dual.train_size` posts at random. With one seed, smaller sets nest in larger ones."""
    size = settings.dual.train_size
    if size is None:
        return posts
    if size > len(posts):
        raise InputError(f"dual.train_size is {size:,}, but there are {len(posts):,} posts.")
    return random.Random(settings.training.seed).sample(posts, len(posts))[:size]


def _choose_raters(posts: list[Post], settings: RunSettings) -> list[Post]:
    """Apply `dual.min_markers`: drop raters who marked nothing, and weight posts by those left."""
    if not settings.dual.min_markers:
        return posts
    chosen = []
    for post in posts:
        if post.cats and len(post.ratings) == 1:
            # A post with one labelling and its kinds has no raters, so it keeps its full weight,
            # as its clean counterpart does.
            chosen.append(post)
        elif len(marking := tuple(filter(None, post.ratings))) >= settings.dual.min_markers:
            chosen.append(post._replace(ratings=marking, weight=min(1, len(marking) / _FULL_PANEL)))
        elif not post.ratings:
            chosen.append(post)
    return chosen


def without_spans(posts: Sequence[Post]) -> list[Post]:
    """Return the posts that have a whole-comment label, stripped of all their other labels."""
    return [
        Post(post.text, [], toxicity=post.toxicity, has_span_labels=False)
        for post in posts
        if post.toxicity is not None
    ]
