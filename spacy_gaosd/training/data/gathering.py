"""One corpus for each site's sources, with no text twice and none that is measured on."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.posts import Post, fingerprint, is_toxic, text_hash
from ...core.results import TOXIC
from ...formats.corpus import read_corpus
from ...moderation.templates import read_groups
from .comment_teacher import Teacher
from .excerpts import cut_clean_sentences, cut_marked_sentences
from .labels import complete_labels, label_framed, label_rated
from .preparation import LeakFilter
from .run_ons import run_some_together, with_harmless_words
from .shortening import shorten
from .sources import Source, read_source
from .synthetic import write_sentences
from .terms import Terms, is_fully_rated
from .written import read_written, with_other_insults, with_slurs

# Of a source's rows, by hash. Test is for the kinds, so only rows that have them go there.
_SPLITS = ["dev", "test", "test", *17 * ["train"]]
_TAUGHT = ("insult", "profanity", "threat")
_LONGEST_TEXT = 1000
_OTHER_INSULTS, _SLURS, _RUN_ONS_OF_EACH = 2000, 2500, 3
_FRAMES = {"groups": "identity-harmless.txt", "senses": "other-senses.txt"}
MEASURED_ON = ("dev", "test", "held-out", "comments-dev", "comments-test", "templates-test")


class Gathered(NamedTuple):
    corpora: dict[str, list[Post]]  # By the name of the file.
    texts: list[str]  # All that may be trained on, labelled or not, shortened.
    leaks: int


def gather(sources: Sequence[Source], assets: Path, corpus: Path) -> Gathered:
    """`corpus` is the folder that `gaosd prepare` wrote to. A missing source has no rows."""
    rows = [
        (one, read_source(one, assets) if (assets / one.path).exists() else []) for one in sources
    ]

    def with_role(role: str) -> list[Post]:
        return [post for source, posts in rows if source.role == role for post in posts]

    prepared = {name: read_corpus(corpus / f"{name}.spacy") for name in MEASURED_ON}
    semeval = {
        name: read_corpus(corpus / "extra" / f"{name}.spacy") for name in ("ratings", "rated")
    }
    unseen = LeakFilter(chain(with_role("none"), prepared["comments-test"], *semeval.values()))
    for_thresholds = unseen([*prepared["comments-dev"], *with_role("thresholds")])
    off_limits = [*with_role("none"), *for_thresholds]
    keep = LeakFilter(chain(off_limits, *prepared.values()))
    corpora = {name: list(map(label_rated, keep(posts))) for name, posts in semeval.items()}

    split = [
        (one, _split(keep(posts))) for one, posts in rows if one.role == "train" and one.labels
    ]
    learnt = [post for _, splits in split for post in splits["train"]]
    fully_rated = {post.text: post for post in learnt if is_fully_rated(post)}
    terms = Terms(with_role("lexicon"), learnt)
    # In the rated comments, the mere name of a group is a sign of an insult.
    names = {
        word for one in read_groups() for word in re.findall(r"\w+", " ".join(one[:2]).lower())
    }
    teacher = Teacher([*fully_rated.values()], _TAUGHT, ease=30, unread=names)
    suspect = Teacher([one for one in learnt if one.toxicity is not None], [TOXIC], ease=2).toxicity
    texts = [post.text for posts in corpora.values() for post in posts]
    held_out: dict[str, list[Post]] = defaultdict(list)
    for source, splits in split:
        texts += [post.text for post in splits["train"] if len(post.text) <= _LONGEST_TEXT]
        own = corpora.setdefault(source.corpus, [])
        own += _label(source, _choose(source, splits["train"], suspect), terms, teacher)
        held_out[f"dev/{source.corpus}"] += splits["dev"]
        held_out["kinds-test"] += splits["test"]

    marked, rng = [*corpora["ratings"], *corpora["rated"]], random.Random(0)
    real = [post for posts in corpora.values() for post in posts if post.text in fully_rated]
    sentences = [*cut_marked_sentences(marked), *cut_clean_sentences(real)]
    # The loop finds the posts of `ratings` by their text.
    corpora |= {
        name: [*run_some_together(shorten(own, suspect), rng)]
        for name, own in corpora.items()
        if name != "ratings"
    }
    corpora["written"] = keep(read_written())
    corpora["varied"] = keep(
        chain(
            with_other_insults(marked, _OTHER_INSULTS, rng),
            with_slurs(sentences, terms, _SLURS, rng),
        )
    )
    fillers = [post.text for post in cut_clean_sentences(real)]
    corpora["run_ons"] = [*with_harmless_words(_RUN_ONS_OF_EACH * corpora["written"], fillers, rng)]
    for name, frames in _FRAMES.items():
        corpora[name] = [label_framed(post) for post in keep(write_sentences([frames]))]
    made = ("written", "varied", "run_ons", *_FRAMES)
    texts += [post.text for name in made for post in corpora[name]]
    # What is left of a text can equal a short one that is measured on.
    keep_short = LeakFilter(chain(off_limits, *prepared.values(), *held_out.values()))
    short = keep_short(shorten([Post(text, []) for text in texts], suspect))
    texts = [post.text for post in run_some_together(short, rng)]
    reserved = {fingerprint(post.text): Post(post.text, []) for post in off_limits}
    others = {"comments-dev": for_thresholds, "off-limits": list(reserved.values())}
    return Gathered(corpora | held_out | others, texts, keep.leaks)


def split_of_row(text: str) -> str:
    # Past the last digit, which splits the comments of `prepare`.
    return _SPLITS[text_hash(text) // 10 % len(_SPLITS)]


def _split(posts: Sequence[Post]) -> dict[str, list[Post]]:
    splits: dict[str, list[Post]] = defaultdict(list)
    for post in posts:
        name = split_of_row(post.text)
        name = "train" if name == "test" and not is_fully_rated(post) else name
        splits[name].append(post if name == "train" else post._replace(has_span_labels=False))
    return splits


def _choose(source: Source, posts: Sequence[Post], suspect: Callable) -> list[Post]:
    fitting = [post for post in posts if len(post.text) <= _LONGEST_TEXT]
    toxic = [post for post in fitting if is_toxic(post.toxicity or 0)]
    others = [post for post in fitting if not is_toxic(post.toxicity or 0)]
    long_enough = [post for post in toxic if len(post.text) >= source.shortest_toxic]
    if source.most_clean is not None:
        scores = np.array(suspect([post.text for post in others]))
        # Above a half, the label is as likely to be wrong as the teacher.
        hardest = np.argsort(-scores * (scores < 0.5), kind="stable")[: source.most_clean]
        others = [others[index] for index in hardest]
    return [*long_enough, *others]


def _label(source: Source, posts: list[Post], terms: Terms, teacher: Teacher) -> list[Post]:
    weight = source.teacher_weight
    posts = [post for post in posts if post.toxicity is not None or weight]
    taught = teacher([post.text for post in posts])
    return [complete_labels(*pair, weight, terms) for pair in zip(posts, taught, strict=True)]
