"""Variations on real sentences. Most reuse the original's targets, so they need no teacher."""

import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...backends.base import BaseTagger
from ...core.disguises.lexicon import Lexicon
from ...core.disguises.obfuscation import DISGUISES
from ...core.words import find_words, split_words
from ...moderation.templates import read_groups
from ..teacher.lessons import Lesson

_WORD = re.compile(r"\b[A-Za-z]{3,}\b")
_NAME = re.compile(r"\b[A-Za-z]+\b")
_STOP = re.compile(r"[.!?]+$")
_PUNCTUATION = {*'.,;:!?"()'}
_SYMBOLS = sorted({*string.punctuation} - _PUNCTUATION)
# The teacher's time goes further on short texts.
_MOST_WORDS = 12
# Rare words are the best stand-ins for words that the student will never have seen.
_MOST_USES_IF_RARE = 4
_LONGEST_TO_JOIN = 30
# In a longer sentence, a group's name has little say in the score.
_LONGEST_MENTION = 8
_HARMLESS_BELOW, _TOXIC_FROM = -2.5, -0.5


def with_swapped_words(texts: Sequence[str], lexicon: Lexicon, rng: random.Random) -> Iterator[str]:
    """Yield excerpts for the teacher to label, with most rude words and a few others swapped.

    A student that has had no pretraining knows only the words that it meets.
    """
    vocabulary = sorted(lexicon.counts)

    def swap(word: re.Match[str]) -> str:
        if rng.random() > (0.9 if lexicon.is_rude(word[0].lower()) else 0.1):
            return word[0]
        is_rude = lexicon.rude and rng.random() < 0.3
        return _in_case_of(word[0], rng.choice(lexicon.rude if is_rude else vocabulary))

    while texts and vocabulary:
        yield _WORD.sub(swap, _excerpt(rng.choice(texts), lexicon, rng))


def _excerpt(text: str, lexicon: Lexicon, rng: random.Random) -> str:
    """Return a few consecutive words of the text, around a rude one if there is one."""
    words = text.split()
    rude = [i for i, word in enumerate(words) if lexicon.is_rude(word.lower().strip(".,!?\"'"))]
    centre, size = rng.choice(rude or range(len(words))), rng.randint(1, _MOST_WORDS)
    first = max(0, centre - rng.randrange(size))
    return " ".join(words[first : first + size])


class Variations:
    """Makes new lessons from existing ones. Each method returns one, or None if it cannot."""

    def __init__(self, lessons: Sequence[Lesson], student: BaseTagger, rng: random.Random) -> None:
        self._student, self._rng = student, rng
        self._lexicon = lexicon = student.attrs["lexicon"]
        short = [one for one in lessons if len(one.words) <= _LONGEST_TO_JOIN]
        self._harmless = [one for one in short if one.logits[0] < _HARMLESS_BELOW]
        self._toxic = [one for one in short if one.logits[0] >= _TOXIC_FROM]
        groups = read_groups()
        held_out = {name.lower() for one in groups if one.is_held_out for name in one[:2]}
        self._rare = [
            word
            for word, count in lexicon.counts.items()
            if len(word) > 3 and count <= _MOST_USES_IF_RARE
            if word.isalpha() and not lexicon.is_rude(word) and word not in held_out
        ]
        # A term stands in for a term, and a plural for a plural.
        trained = [(one.term, one.plural) for one in groups if not one.is_held_out]
        forms = [[*filter(str.isalpha, names)] for names in zip(*trained, strict=True)]
        self._other_names = {name.lower(): names for names in forms for name in names}
        self._about_groups = [
            one for one in short if self._other_names.keys() & _NAME.findall(one.text.lower())
        ]
        self._mentions = [
            one
            for one in self._about_groups
            if one.logits[0] < _HARMLESS_BELOW and len(one.words) <= _LONGEST_MENTION
        ]
        self._uses_in_abuse = Counter(
            word for one in self._toxic for word in _NAME.findall(one.text.lower())
        )

    def run_on(self) -> Lesson | None:
        """Join two or three sentences with no stop between them. The worst dominates the scores."""
        rng = self._rng
        if not (self._toxic and self._harmless):
            return None
        parts = rng.choices(self._harmless, k=rng.choice([1, 2]))
        parts = [*map(_as_in_chat, parts)] if rng.random() < 0.5 else parts
        parts.append(rng.choice(self._toxic if rng.random() < 0.75 else self._harmless))
        if rng.random() < 0.15:
            parts[0] = rng.choice(self._toxic)
        # More often than not, the harmless words come after.
        parts = parts[::-1] if rng.random() < 0.3 else rng.sample(parts, len(parts))
        parts = [*map(_without_stop, parts[:-1]), parts[-1]]
        texts = [one.text[:1].lower() + one.text[1:] for one in parts[1:]]
        with np.errstate(invalid="ignore"):  # A label that a part lacks is NaN, and stays so.
            logits = np.logaddexp.reduce([one.logits for one in parts])
        words = [one.words for one in parts]
        text = " ".join([parts[0].text, *texts])
        return _if_aligned(Lesson(text, logits, np.concatenate(words)))

    def rare_word(self) -> Lesson | None:
        """Put a rare word, a made-up word or a name into a harmless sentence."""
        rng = self._rng
        if not (self._harmless and self._rare):
            return None
        lesson = rng.choice(self._harmless)
        if not (places := [one for one in _WORD.finditer(lesson.text) if len(one[0]) > 3]):
            return None
        place, (word, other) = rng.choice(places), rng.choices(self._rare, k=2)
        if rng.random() < 0.5:
            word = word[: len(word) // 2 + 1] + other[len(other) // 2 :]
        word = word.title() if rng.random() < 0.4 else _in_case_of(place[0], word)
        text = lesson.text[: place.start()] + word + lesson.text[place.end() :]
        return None if self._lexicon.is_rude(word.lower()) else lesson._replace(text=text)

    def disguise(self) -> Lesson | None:
        """Disguise or mistype rude words and a few others, and read them as the student would."""
        rng = self._rng
        if not (pool := self._toxic if rng.random() < 0.7 else self._harmless):
            return None
        changes: list[Callable[[str], str]] = [
            *DISGUISES.values(),
            *[lambda word: _mistype(word, rng)] * 2 * len(DISGUISES),
        ]

        def change(word: re.Match[str]) -> str:
            chance = 0.7 if self._lexicon.is_rude(word[0].lower()) else 0.1
            return rng.choice(changes)(word[0]) if rng.random() < chance else word[0]

        lesson = rng.choice(pool)
        text = self._student.read(_WORD.sub(change, lesson.text)).text
        return _if_aligned(lesson._replace(text=text))

    def symbols(self) -> Lesson | None:
        """Put a run of symbols beside a sentence. It changes no score, and is never marked."""
        rng = self._rng
        if not (pool := self._toxic if rng.random() < 0.5 else self._harmless):
            return None
        lesson, count = rng.choice(pool), rng.choice([2, 3, 5, _LONGEST_TO_JOIN])
        run = "".join(rng.sample(_SYMBOLS, rng.choice([1, 2]))) * count
        blank = np.zeros_like(lesson.words, shape=(len(find_words(run)), lesson.words.shape[1]))
        parts = rng.sample([(lesson.text, lesson.words), (run, blank)], 2)
        texts, words = zip(*parts, strict=True)
        return _if_aligned(Lesson(" ".join(texts), lesson.logits, np.concatenate(words)))

    def other_group(self) -> Lesson | None:
        """Swap the identity groups in a sentence. Its labels hold whichever group it names."""

        def choose(names: Sequence[str]) -> str:
            is_unknown = self._rare and self._rng.random() < 0.2
            return self._rng.choice(self._rare if is_unknown else names)

        return self._rename(self._about_groups, choose)

    def abused_group(self) -> Lesson | None:
        """Put a group into a short harmless sentence, as often as toxic sentences name it.

        Otherwise the name of a group that is often abused would itself be learnt as abuse.
        """

        def choose(names: Sequence[str]) -> str:
            weights = [1 + self._uses_in_abuse[name.lower()] for name in names]
            return self._rng.choices(names, weights)[0]

        return self._rename(self._mentions, choose)

    def _rename(
        self, pool: Sequence[Lesson], choose: Callable[[Sequence[str]], str]
    ) -> Lesson | None:
        def rename(word: re.Match[str]) -> str:
            names = self._other_names.get(word[0].lower())
            return _in_case_of(word[0], choose(names)) if names else word[0]

        if not pool:
            return None
        lesson = self._rng.choice(pool)
        return lesson._replace(text=_NAME.sub(rename, lesson.text))


def _without_stop(lesson: Lesson) -> Lesson:
    text = _STOP.sub("", lesson.text)
    return Lesson(
        text, lesson.logits, lesson.words[: len(lesson.words) - len(lesson.text) + len(text)]
    )


def _as_in_chat(lesson: Lesson) -> Lesson:
    """Return the lesson in lower case and without punctuation."""
    is_kept = [word not in _PUNCTUATION for word in split_words(lesson.text)[0]]
    text = " ".join(
        lesson.text.lower().translate(dict.fromkeys(map(ord, _PUNCTUATION), " ")).split()
    )
    return Lesson(text, lesson.logits, lesson.words[is_kept])


def _if_aligned(lesson: Lesson) -> Lesson | None:
    """Return the lesson, or None if its targets do not line up with its words."""
    # Rarely, a change joins or splits words.
    return lesson if len(find_words(lesson.text)) == len(lesson.words) > 0 else None


def _in_case_of(old: str, new: str) -> str:
    return new.upper() if old.isupper() else new.title() if old.istitle() else new.lower()


def _mistype(word: str, rng: random.Random) -> str:
    """Swap, drop or double a letter. Skip short words, which would too often become other words."""
    if len(word) < 6:
        return word
    place = rng.randrange(1, len(word) - 2)
    first, second = word[place], word[place + 1]
    return (
        word[:place] + rng.choice([second + first, second, 2 * first + second]) + word[place + 2 :]
    )
