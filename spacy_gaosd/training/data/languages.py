"""The comments in other languages, as one corpus in which no language or site says "toxic"."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from ...core.posts import KINDS, Post, is_toxic, text_hash
from .preparation import LeakFilter
from .sources import Source, read_source

# Of a corpus's rows, by hash. If it has test files of its own, this test share is trained on.
_SPLITS = [*2 * ["dev"], *3 * ["test"], *15 * ["train"]]
_MOST_OF_A_LANGUAGE = 10_000
_MOST_REPEATS = 4
_LONGEST_TEXT = 500

# A language, and one of its corpora.
_Site = tuple[str, str]


def gather_languages(sources: Sequence[Source], assets: Path) -> dict[str, list[Post]]:
    """By the name of the file: the one to train on, and each corpus's dev and test rows."""
    splits = _split([source for source in sources if source.use in ("train", "test")], assets)
    corpora_of, rng = Counter(language for language, _ in splits), random.Random(0)
    corpora: dict[str, list[Post]] = {"train": []}
    for (language, name), rows in splits.items():
        fitting = [_label(post) for post in rows["train"] if len(post.text) <= _LONGEST_TEXT]
        corpora["train"] += balance(fitting, _MOST_OF_A_LANGUAGE // corpora_of[language], rng)
        corpora |= {f"{part}/{language}/{name}": rows[part] for part in ("dev", "test")}
    return corpora


def balance(posts: Sequence[Post], most: int, rng: random.Random) -> list[Post]:
    """As many toxic posts as clean ones. The scarcer kind is repeated, up to a point."""
    shuffled = rng.sample(posts, len(posts))
    sides = [
        [post for post in shuffled if is_toxic(post.toxicity or 0) == side]
        for side in (False, True)
    ]
    scarce, common = sorted(map(len, sides))
    count = min(most // 2, common, _MOST_REPEATS * scarce)
    return [post for side in sides for post in islice(cycle(side), count)]


def _split(sources: Sequence[Source], assets: Path) -> dict[_Site, dict[str, list[Post]]]:
    tested = {source.corpus for source in sources if source.use == "test"}
    splits: dict[_Site, dict[str, list[Post]]] = defaultdict(lambda: defaultdict(list))
    keep = LeakFilter([])
    # Test files go first, so that of two twins it is the one to train on that is dropped.
    for source in sorted(sources, key=lambda one: one.use != "test"):
        rows = splits[source.language, source.corpus]
        for post in keep(one for one in read_source(source, assets) if one.toxicity is not None):
            part = _SPLITS[text_hash(post.text) % len(_SPLITS)]
            part = "train" if part == "test" and source.corpus in tested else part
            rows["test" if source.use == "test" else part].append(post)
    return splits


def _label(post: Post) -> Post:
    """A clean post has no span and is of no kind. Of the others, only what people said is known."""
    if post.toxicity:
        return post
    cats = {**dict.fromkeys(KINDS, 0.0), **post.cats}
    return post._replace(ranges=[], has_span_labels=True, cats=cats)
