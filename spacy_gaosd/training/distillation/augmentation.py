"""More texts for the teacher to label, made from real ones.

The student has had no pretraining, so it knows only the words that it meets here.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence

from ...core.disguises.lexicon import Lexicon
from ...core.disguises.obfuscation import DISGUISES
from ...moderation.templates import read_groups
from .teacher import SoftLabelled

_WORD = re.compile("[A-Za-z]{3,}")
_NAME = re.compile("[A-Za-z]+")
# The teacher's time goes further on short texts.
_MOST_WORDS = 14
_MOST_WORDS_TO_RENAME = 20
# A name that the student will not know is best played by a word that it hardly knows.
_MOST_USES = 4


def with_swapped_words(
    texts: Sequence[str], lexicon: Lexicon, vocabulary: Sequence[str], rng: random.Random
) -> Iterator[str]:
    """Put other words in the place of rude ones, and of some of the rest."""

    def swap(word: re.Match[str]) -> str:
        is_rude = lexicon.is_rude(word[0].lower())
        if rng.random() > (0.9 if is_rude else 0.1):
            return word[0]
        new = rng.choice(lexicon.rude if lexicon.rude and rng.random() < 0.3 else vocabulary)
        return new.upper() if word[0].isupper() else new.title() if word[0].istitle() else new

    while True:
        yield _WORD.sub(swap, _excerpt(rng.choice(texts), lexicon, rng))


def with_disguised_words(
    texts: Sequence[str], lexicon: Lexicon, rng: random.Random
) -> Iterator[tuple[str, str]]:
    """Yield an excerpt, and a copy with its rude words and a few others disguised or mistyped."""
    changes: list[Callable[[str], str]] = [
        *DISGUISES.values(),
        *[lambda word: _mistype(word, rng)] * 2 * len(DISGUISES),
    ]

    def change(word: re.Match[str]) -> str:
        chance = 0.7 if lexicon.is_rude(word[0].lower()) else 0.1
        return rng.choice(changes)(word[0]) if rng.random() < chance else word[0]

    while True:
        excerpt = _excerpt(rng.choice(texts), lexicon, rng)
        yield excerpt, _WORD.sub(change, excerpt)


def _excerpt(text: str, lexicon: Lexicon, rng: random.Random) -> str:
    """A few words, around a rude one if there is one."""
    words = text.split()
    rude = [i for i, word in enumerate(words) if lexicon.is_rude(word.lower().strip(".,!?\"'"))]
    centre = rng.choice(rude or range(len(words) + 1))
    size = rng.randint(2, _MOST_WORDS)
    first = max(0, centre - rng.randrange(size))
    return " ".join(words[first : first + size])


def _mistype(word: str, rng: random.Random) -> str:
    """Swap, drop or double a letter. In a short word, that would too often make another word."""
    if len(word) < 6:
        return word
    place = rng.randrange(1, len(word) - 2)
    first, second = word[place], word[place + 1]
    return (
        word[:place] + rng.choice([second + first, second, 2 * first + second]) + word[place + 2 :]
    )


def with_renamed_groups(
    examples: Sequence[SoftLabelled],
    lexicon: Lexicon,
    vocabulary: Sequence[str],
    rng: random.Random,
) -> Iterator[SoftLabelled]:
    """Each keeps its targets: an attack is one whatever the group is called."""
    trained, held_out = _names(held_out=False), _names(held_out=True)
    stand_ins = [
        word
        for word in vocabulary
        if len(word) > 3
        and lexicon.count(word) <= _MOST_USES
        and not lexicon.is_rude(word)
        and word not in held_out
    ]
    about_groups = [
        example
        for example in examples
        if len(example.targets) <= _MOST_WORDS_TO_RENAME
        and trained & set(_NAME.findall(example.text.lower()))
    ]

    def rename(word: re.Match[str]) -> str:
        if word[0].lower() not in trained:
            return word[0]
        new = rng.choice(stand_ins)
        return new.title() if word[0].istitle() else new

    while about_groups and stand_ins:
        example = rng.choice(about_groups)
        yield example._replace(text=_NAME.sub(rename, example.text))


def _names(*, held_out: bool) -> set[str]:
    groups = [group for group in read_groups() if group.is_held_out == held_out]
    return {name.lower() for group in groups for name in (group.term, group.plural) if name}
