"""Building one corpus of other languages, balanced so that no language or site predicts "toxic"."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from ...core.posts import KINDS, Post, is_toxic, text_hash
from ..data.preparation import LeakFilter
from ..data.shortening import shorten
from ..data.sources import Source, read_source
from ..data.written import read_written
from .voting import fit_vote, with_voted_spans

# Rows are split by hash. A corpus with test files of its own trains on this test share too.
_SPLITS = [*2 * ["dev"], *3 * ["test"], *15 * ["train"]]
# For a corpus that has only test files. Its dev rows measure how well a new site is handled.
_UNSEEN_SPLITS = ["dev", *3 * ["test"]]
_MOST_OF_A_LANGUAGE = 20_000
_MOST_REPEATS = 3
_LONGEST_TEXT = 300
_CLEAN_FOR_EACH_MARKED = 2

# A language, and one of its corpora.
_Site = tuple[str, str]


def gather_languages(sources: Sequence[Source], assets: Path) -> dict[str, list[Post]]:
    """Return the corpora by their file names: one for the encoder, and each source's splits."""
    splits = _split([source for source in sources if source.use in ("train", "test")], assets)
    learnt = {site: rows["train"] for site, rows in splits.items() if rows["train"]}
    vote, rng = fit_vote(learnt.values()), random.Random(0)
    corpora_of = Counter(language for language, _ in learnt)
    corpora: dict[str, list[Post]] = {"train": []}
    for (language, name), posts in learnt.items():
        fitting = [one for one in shorten(posts, vote.on_texts) if len(one.text) <= _LONGEST_TEXT]
        drawn = balance(fitting, _MOST_OF_A_LANGUAGE // corpora_of[language], rng)
        corpora["train"] += _label_clean([with_voted_spans(post, vote) for post in drawn])
        corpora[f"train/{language}/{name}"] = posts
    for language in dict.fromkeys(language for language, _ in splits):
        corpora["train"] += _MOST_REPEATS * [*read_written(f"languages/{language}.tsv")]
    for (language, name), rows in splits.items():
        corpora |= {f"{part}/{language}/{name}": rows[part] for part in ("dev", "test")}
    corpora["spans-dev"] = [post for site in learnt for post in splits[site]["dev"] if post.ranges]
    return corpora


def balance(posts: Sequence[Post], most: int, rng: random.Random) -> list[Post]:
    """Return equally many toxic and clean posts, using the scarcer ones up to three times each."""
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
    trained = {source.corpus for source in sources if source.use == "train"}
    splits: dict[_Site, dict[str, list[Post]]] = defaultdict(lambda: defaultdict(list))
    keep = LeakFilter([])
    # Test files go first, so that of two twins it is the one to train on that is dropped.
    for source in sorted(sources, key=lambda one: one.use != "test"):
        rows = splits[source.language, source.corpus]
        if source.corpus not in trained:
            parts = _UNSEEN_SPLITS
        elif source.use == "test":
            parts = ["test"]
        elif source.corpus in tested:
            parts = [part.replace("test", "train") for part in _SPLITS]
        else:
            parts = _SPLITS
        for post in keep(one for one in read_source(source, assets) if one.toxicity is not None):
            rows[parts[text_hash(post.text) % len(parts)]].append(post)
    return splits


def _label_clean(posts: Sequence[Post]) -> Iterator[Post]:
    """Label some of the clean posts as having no spans and no kinds.

    Where few toxic posts are marked, labelling them all would teach that the language has neither.
    """
    room = _CLEAN_FOR_EACH_MARKED * sum(bool(post.ranges) for post in posts)
    for post in posts:
        if post.toxicity == 0 and (room := room - 1) >= 0:
            cats = {**dict.fromkeys(KINDS, 0.0), **post.cats}
            post = post._replace(ranges=[], has_span_labels=True, cats=cats)
        yield post
