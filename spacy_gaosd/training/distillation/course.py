"""Which lessons a student takes, and in what order."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, compress, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import srsly

from ...backends.base import BaseTagger
from ...core.errors import InputError, loading
from ...core.posts import Post, fingerprint
from ...formats.corpus import read_corpus
from ..teacher.council import read_sentences
from ..teacher.lessons import Lesson, copy_labels
from ..teacher.teaching import Teacher
from .augmentation import Variations, with_swapped_words

# How many of each variation an epoch has, for each real lesson.
_VARIED = {
    "run_on": 0.18,
    "rare_word": 0.04,
    "disguise": 0.03,
    "other_group": 0.05,
    "abused_group": 0.05,
    "symbols": 0.015,
}
# How often an epoch takes each lesson of these origins. Little but the written ones teaches
# threats, denial or quotation, and only in the rated ones did people mark the words.
_TIMES = {"rated": 3, "written": 3, "foreign": 1}
# Under one real sentence in a hundred may be a threat, so an epoch takes those more often too.
_MAY_BE_THREAT, _TIMES_IF_THREAT = -1.0, 4
# A word is usual in threats if it is in so many of them, and they are such a share of its uses.
_FEWEST_THREATS, _SHARE_IN_THREATS = 10, 0.1
# Most real sentences are plainly harmless, and teach little. An epoch takes some of them.
_PLAINLY_HARMLESS, _SHARE_OF_PLAIN = -3.5, 0.4

Item = TypeVar("Item")


class Texts(NamedTuple):
    """The posts that lessons are made from, by their origin."""

    real: Sequence[Post]
    generated: Sequence[Post] = ()
    # These keep their own labels.
    written: Sequence[Post] = ()
    # No lesson may be a twin of one of these.
    off_limits: Sequence[Post] = ()
    # In languages that the teacher cannot read. They keep their own labels too.
    foreign: Sequence[Post] = ()


def read_posts(folder: Path, *, may_be_empty: bool = False) -> list[Post]:
    """Read the posts of every .spacy and .jsonl file under a folder."""
    paths = sorted(folder.rglob("*.spacy"))
    posts = [post for path in paths for post in read_corpus(path, may_be_empty=True)]
    for path in sorted(folder.rglob("*.jsonl")):
        with loading(f"texts of {path}"):
            posts += [Post(row["text"], []) for row in srsly.read_jsonl(path) if "text" in row]
    if not (posts or (may_be_empty and folder.is_dir())):
        raise InputError(f"{folder} has no .spacy or .jsonl file with posts in it.")
    return posts


def in_fixed_order(items: Sequence[Item]) -> list[Item]:
    """Shuffle in one fixed way, so that a run on a few posts can use a longer run's labels."""
    shuffled = [*items]
    random.Random(0).shuffle(shuffled)
    return shuffled


def prepare_lessons(
    teacher: Teacher, student: BaseTagger, texts: Texts, swapped: int
) -> dict[str, list[Lesson]]:
    """Turn the texts into lessons, keyed by their origin, such as "real" or "written"."""
    real = teacher.teach(texts.real)
    excerpts = with_swapped_words(
        [one.text for one in real], student.attrs["lexicon"], random.Random(0)
    )
    rated = {
        text for post in texts.real if post.ratings for text in read_sentences(student, post.text)
    }
    lessons = {
        "real": [one for one in real if one.text not in rated],
        "rated": [one for one in real if one.text in rated],
        "generated": teacher.teach(texts.generated),
        "swapped": teacher.teach([Post(text, []) for text in islice(excerpts, swapped)]),
        "written": [lesson for post in texts.written for lesson in copy_labels(post, student)],
        "foreign": [lesson for post in texts.foreign for lesson in copy_labels(post, student)],
    }
    # One sentence of a comment can equal a short text that is measured on.
    reserved = {fingerprint(post.text) for post in texts.off_limits}
    return {
        name: [one for one in own if fingerprint(one.text) not in reserved]
        for name, own in lessons.items()
    }


def list_real(lessons: Mapping[str, Sequence[Lesson]]) -> list[Lesson]:
    """Return the lessons that were made from real posts, whether or not people rated those."""
    return [*lessons["real"], *lessons.get("rated", [])]


def plan_epochs(
    lessons: Mapping[str, Sequence[Lesson]], student: BaseTagger, seed: int
) -> Iterator[list[Lesson]]:
    """Endlessly yield an epoch's lessons, shuffled and with new variations each time."""
    rng, real = random.Random(seed), list_real(lessons)
    pool = [one for name, own in lessons.items() if name not in _TIMES for one in own]
    repeated = [one for name, times in _TIMES.items() for one in times * [*lessons.get(name, [])]]
    originals = [*real, *lessons.get("written", [])]
    threats = (_TIMES_IF_THREAT - 1) * _list_threats(originals, student)
    variations = Variations([*originals, *threats], student, rng)
    varied = _VARIED if student.settings.reads_sentences else {"disguise": _VARIED["disguise"]}
    while True:
        epoch = [
            one
            for one in pool
            if one.logits[0] >= _PLAINLY_HARMLESS or rng.random() < _SHARE_OF_PLAIN
        ]
        epoch += repeated + threats
        for name, share in varied.items():
            make = getattr(variations, name)
            epoch += filter(None, (make() for _ in range(int(share * len(real)))))
        rng.shuffle(epoch)
        yield epoch


def _list_threats(lessons: Sequence[Lesson], student: BaseTagger) -> list[Lesson]:
    """Return the lessons that may be threats, and all others that use a threat's usual words.

    Without the others, a word such as "kill" would seem to be a threat far more often than it is.
    """
    is_threat = np.equal(student.settings.comment_labels, "threat")
    verdicts = [(one.logits[is_threat] >= _MAY_BE_THREAT).any() for one in lessons]
    words = [set(re.findall(r"[a-z]+", one.text.lower())) for one in lessons]
    uses, uses_in_threats = (Counter(chain(*own)) for own in (words, compress(words, verdicts)))
    usual = {
        word
        for word, count in uses_in_threats.items()
        if count >= max(_FEWEST_THREATS, _SHARE_IN_THREATS * uses[word])
    }
    return [
        one
        for one, own, verdict in zip(lessons, words, verdicts, strict=True)
        if verdict or own & usual
    ]
