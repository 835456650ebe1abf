"""More texts for the teacher to label, made from real ones.

The student has had no pretraining, so it knows only the words that it meets here.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence

from ..disguises.lexicon import Lexicon
from ..moderation.disguising import DISGUISES

_WORD = re.compile("[A-Za-z]{3,}")
# The teacher's time goes further on short texts.
_MOST_WORDS = 14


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
