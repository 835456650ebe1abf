"""The posts that a run works with."""

from typing import NamedTuple

from ..data.corpus import read_corpus
from ..data.fingerprints import fingerprint
from ..errors import InputError
from ..offsets import Post
from .settings import Paths


class Splits(NamedTuple):
    originals: list[Post]
    dev: list[Post]
    off_limits: list[Post]  # Texts alone: a sample that equals one of them is dropped.


def read_splits(paths: Paths, key: str) -> Splits:
    train, dev, held_out, test = (
        read_corpus(path, key) if path else []
        for path in (paths.train, paths.dev, paths.held_out, paths.test)
    )
    set_aside = {fingerprint(post.text) for post in held_out}
    originals = [post for post in train if fingerprint(post.text) not in set_aside]
    if not any(post.ranges for post in originals):
        raise InputError(f"{paths.train} has no toxic span to learn from, outside held-out posts.")
    return Splits(originals, dev, [Post(post.text, []) for post in [*dev, *held_out, *test]])
