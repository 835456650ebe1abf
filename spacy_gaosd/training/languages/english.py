"""The English posts of a multilingual run, with the labels that an English pipeline adds."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.util import load_config

from ...core.errors import loading
from ...core.posts import KINDS, Post
from ...formats.corpus import read_corpus
from ...pipeline.loading import analyze_texts
from ..settings import ExtraSource
from ..splits import Extra


def read_english(data_config: Path) -> list[Extra]:
    """Read the corpora in a data config's [extra] block."""
    with loading(f"data config {data_config}"):
        sources = [ExtraSource(**block) for block in load_config(data_config)["extra"].values()]
    corpora = [read_corpus(source.path, may_be_empty=True) for source in sources]
    return [
        Extra(posts, min(len(posts), source.per_epoch or len(posts)))
        for source, posts in zip(sources, corpora, strict=True)
    ]


def teach_english(corpora: Sequence[Extra], teacher: Language) -> Iterator[Post]:
    """Yield one epoch's posts, relabelled with the teacher's help.

    `toxic` is the mean of the post's label and the teacher's score. The teacher also fills in any
    missing kinds and spans.
    """
    rng = random.Random(0)
    posts = [post for one in corpora for post in rng.sample(one.posts, one.per_epoch)]
    results = analyze_texts(teacher, [post.text for post in posts], "Teaching")
    for post, result in zip(posts, results, strict=True):
        own = result.score if post.toxicity is None else post.toxicity
        kinds = {kind: score for kind, score in result.scores.items() if kind in KINDS}
        post = post._replace(toxicity=(own + result.score) / 2, cats={**kinds, **post.cats})
        yield post if post.opinions else post._replace(ranges=result.ranges, has_span_labels=True)
