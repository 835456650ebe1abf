"""Lists of English and foreign words, made from the shipped pipelines' word counts."""

from functools import cache
from typing import NamedTuple

from ..backends.base import read_saved_lexicon
from ..core.disguises.lexicon import Lexicon
from .loading import SHIPPED

# A word is foreign if the other lexicon counts it over this many times as often as the English one.
_TIMES_AS_OFTEN = 4
_FEWEST_USES, _FEWEST_ENGLISH_USES = 3, 5
# One rude foreign word makes a sentence foreign. Further down the rude list, many are names.
_RUDEST, _SHORTEST_RUDE_WORD = 2000, 4


class WordLists(NamedTuple):
    """Sets of lower-case words that tell English from other languages. They omit names and code."""

    english: frozenset[str]
    foreign: frozenset[str]
    # The English and foreign words that are often marked as toxic.
    rude: frozenset[str]

    def joined_with(self, other: "WordLists") -> "WordLists":
        foreign = self.foreign | other.foreign
        return WordLists(self.english - foreign, foreign, self.rude | other.rude)


@cache
def shipped_word_lists() -> WordLists:
    return make_word_lists(_read_shipped("multilingual"))


def make_word_lists(other: Lexicon) -> WordLists:
    """Build the lists by comparing `other`, a lexicon of other languages, with the English one."""
    english = _read_shipped("fast")
    foreign = frozenset(
        word
        for word, uses in other.counts.items()
        if uses > _TIMES_AS_OFTEN * english.count(word)
        and (uses >= _FEWEST_USES or other.is_rude(word))
    )
    familiar = {word for word, uses in english.counts.items() if uses >= _FEWEST_ENGLISH_USES}
    rude_abroad = (
        word
        for word in foreign.intersection(other.rude[:_RUDEST]) - familiar
        if len(word) >= _SHORTEST_RUDE_WORD and other.count(word) >= _FEWEST_USES
    )
    familiar -= foreign
    rude = frozenset([*familiar.intersection(english.rude), *rude_abroad])
    return WordLists(frozenset(familiar), foreign, rude)


def _read_shipped(name: str) -> Lexicon:
    return read_saved_lexicon(SHIPPED[name] / "toxic_spancat" / "model")
