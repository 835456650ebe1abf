"""Building the training corpora. Each source keeps its raters' labels, for a head of its own."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from ...core.disguises.lexicon import Lexicon
from ...core.disguises.plain_text import PlainText
from ...core.disguises.web_text import name_emoji, skip_addresses
from ...core.posts import KINDS, Post, fingerprint, is_toxic, text_hash
from ...formats.corpus import read_corpus
from .excerpts import cut_clean_sentences, cut_marked_sentences
from .preparation import LeakFilter
from .sources import Source, read_source
from .synthetic import write_sentences
from .terms import Terms, is_fully_rated
from .written import read_written, with_other_insults, with_slurs

MEASURED_ON = ("dev", "test", "held-out", "comments-dev", "comments-test", "templates-test")
# Rows are split by hash. Test measures the kinds, so sources without them train on those rows.
_SPLITS = ["dev", "test", "test", *17 * ["train"]]
# In characters. A longer comment costs as much as five others, for one label.
_LONGEST_TEXT = 600
# The most toxic rows, and the most clean rows, to take from a source that the teacher relabels.
_MOST_TO_LABEL = 30_000
_OTHER_INSULTS, _SLURS = 2000, 2500
_SOURCE_OF_TRAFFIC = "news"
_NO_WORDS = Lexicon({}, [])

Corpora = dict[str, list[Post]]


def gather(sources: Sequence[Source], assets: Path, corpus: Path) -> tuple[Corpora, int]:
    """Return each corpus by the name of its file, and the number of leaks that were dropped.

    `corpus` is the folder that `gaosd prepare` wrote to. docs/training/data.md lists the corpora.
    """
    present = [source for source in sources if (assets / source.path).exists()]

    def with_role(role: str) -> list[Post]:
        return [post for one in present if one.role == role for post in read_source(one, assets)]

    prepared = {name: read_corpus(corpus / f"{name}.spacy") for name in MEASURED_ON}
    semeval = [read_corpus(corpus / "extra" / f"{name}.spacy") for name in ("ratings", "rated")]
    unseen, ordinary = with_role("none"), [*prepared["comments-dev"], *with_role("thresholds")]
    reserved = [*chain(unseen, ordinary, *prepared.values())]
    keep = LeakFilter(reserved)

    corpora: Corpora = defaultdict(list)
    corpora["comments-dev"] = LeakFilter(chain(unseen, prepared["comments-test"], *semeval))(
        ordinary
    )
    # Ordinary comments are also used to fit the mix of heads, which makes it more stable.
    corpora[f"dev/{_SOURCE_OF_TRAFFIC}"] += corpora["comments-dev"]
    for name, posts in zip(["train/ratings", "train/comments"], semeval, strict=True):
        # A post was chosen for SemEval because most of its raters found it toxic.
        corpora[name] += [post._replace(toxicity=1.0) for post in keep(posts)]
    rated: list[Post] = []
    for source in [one for one in present if one.role == "train"]:
        posts = keep(read_source(source.with_heads_as_labels(), assets))
        has_kinds = len(source.labels) >= len(KINDS)
        for post in posts:
            if (split := split_of_row(post.text)) == "dev":
                corpora[f"dev/{source.corpus}"].append(post)
            if split == "dev" or (split == "test" and has_kinds):
                reserved.append(post)
            elif len(post.text) <= _LONGEST_TEXT:
                corpora["train/comments"].append(post if post.ranges else _as_read(post))
        if has_kinds:
            kept = {post.text for post in posts}
            rated += (
                one for one in LeakFilter([])(read_source(source, assets)) if one.text in kept
            )
    for source in [one for one in present if one.role == "unlabelled"]:
        corpora["train/unlabelled"] += _choose_to_label(keep(read_source(source, assets)))

    corpora["kinds-test"] = [post for post in rated if split_of_row(post.text) == "test"]
    learnt = [post for post in rated if split_of_row(post.text) == "train"]
    terms = Terms(with_role("lexicon"), learnt)
    corpora["written"] = keep(_write([*chain(*semeval)], learnt, terms))
    texts = {fingerprint(post.text): post.text for post in reserved}
    corpora["off-limits"] = [Post(text, []) for text in texts.values()]
    return corpora, keep.leaks


def split_of_row(text: str) -> str:
    # Skip the hash's last digit, which `gaosd prepare` uses for its own split.
    return _SPLITS[text_hash(text) // 10 % len(_SPLITS)]


def _as_read(post: Post) -> Post:
    """Name the post's emoji, and remove mentions and links, which would give its source away."""
    plain = PlainText(post.text, list(skip_addresses(post.text, _NO_WORDS)))
    return post._replace(text=plain.then(list(name_emoji(plain.text, _NO_WORDS))).text)


def _choose_to_label(posts: Sequence[Post]) -> Iterator[Post]:
    """Yield rows for the teacher to label. The source's own labels only balance the selection."""
    fitting = [post for post in posts if len(post.text) <= _LONGEST_TEXT]
    fitting.sort(key=lambda post: text_hash(post.text))
    for wanted in (True, False):
        own = [post for post in fitting if is_toxic(post.toxicity or 0) == wanted]
        yield from (Post(post.text, [], has_span_labels=False) for post in own[:_MOST_TO_LABEL])


def _write(marked: Sequence[Post], rated: Sequence[Post], terms: Terms) -> Iterator[Post]:
    """Yield the model-written sentences, and real ones with a term from the lexicons put in."""
    rng = random.Random(0)
    sentences = [*cut_marked_sentences(marked), *cut_clean_sentences(filter(is_fully_rated, rated))]
    yield from read_written()
    yield from with_other_insults(marked, _OTHER_INSULTS, rng)
    yield from with_slurs(sentences, terms, _SLURS, rng)
    yield from write_sentences()
