"""The teacher's corpora: people's labels as they gave them, each for a head of its own."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from ...core.disguises.lexicon import Lexicon
from ...core.disguises.plain_text import PlainText
from ...core.disguises.web_text import name_emoji, skip_addresses
from ...core.posts import Post
from ...formats.corpus import read_corpus
from ..data.gathering import MEASURED_ON, split_of_row
from ..data.preparation import LeakFilter
from ..data.sources import Source, read_source

# In characters. A longer comment costs as much as five others, for one label.
_LONGEST_TEXT = 600
# Rows with the shares of every kind are kept back, to measure the kinds on.
_FEWEST_HEADS_FOR_TEST = 5
_NO_WORDS = Lexicon({}, [])


def gather_heads(sources: Sequence[Source], assets: Path, corpus: Path) -> dict[str, list[Post]]:
    """Return the corpora `comments`, `ratings` and `dev/<source>`, by the names of their files.

    `corpus` is the folder that `gaosd prepare` wrote to. The rows are split as `gather` splits
    them, so the dev rows are new to the shipped pipelines too.
    """
    present = [source for source in sources if (assets / source.path).exists()]
    reserved = (read_source(one, assets) for one in present if one.role in ("none", "thresholds"))
    measured_on = (read_corpus(corpus / f"{name}.spacy") for name in MEASURED_ON)
    keep = LeakFilter(chain(*reserved, *measured_on))

    corpora: dict[str, list[Post]] = defaultdict(list)
    for name, into in {"ratings": "ratings", "rated": "comments"}.items():
        # A post was chosen for SemEval because most of its raters found it toxic.
        posts = keep(read_corpus(corpus / "extra" / f"{name}.spacy"))
        corpora[into] += [post._replace(toxicity=1.0) for post in posts]
    for source in present:
        if source.role != "train" or not source.heads:
            continue
        for post in keep(read_source(source.model_copy(update={"labels": source.heads}), assets)):
            split = split_of_row(post.text)
            if split == "dev":
                corpora[f"dev/{source.corpus}"].append(post)
            elif len(post.text) <= _LONGEST_TEXT and (split == "train" or not _tests_kinds(source)):
                corpora["comments"].append(post if post.ranges else _as_read(post))
    return corpora


def read_as_teacher(text: str) -> str:
    """Without mentions and links, which would give a source away, and with emoji named."""
    plain = PlainText(text, list(skip_addresses(text, _NO_WORDS)))
    return plain.then(list(name_emoji(plain.text, _NO_WORDS))).text


def _as_read(post: Post) -> Post:
    return post._replace(text=read_as_teacher(post.text))


def _tests_kinds(source: Source) -> bool:
    return len(source.labels) >= _FEWEST_HEADS_FOR_TEST
