"""The words of the training posts, which tell what a disguised word is likely to be."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby

from ..offsets import as_range_array, overlapping_range
from ..posts import Post
from ..words import comparable
from .look_alikes import is_latin_word
from .tokens import find_tokens

# What each character may stand for. The first is the likeliest.
STAND_INS = {
    "0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "6": "g", "7": "t", "8": "b", "9": "g",
    "@": "a", "$": "s", "!": "il", "|": "il", "+": "t", "l": "li", "I": "il",
}  # fmt: skip
LONGEST_WORD = 24
_MOST_WORDS, _RUDEST = 50_000, 100
_COMMON = 20
# Fewer than this share of English words have an accent.
_LOANWORDS = 0.02
_SKELETON = str.maketrans({key: min(letters) for key, letters in STAND_INS.items()})


class Lexicon:
    """Word counts, and the rude words: those that raters often marked, the most marked first."""

    def __init__(self, counts: dict[str, int], rude: list[str]) -> None:
        self.counts = counts
        self.rude = rude
        self._rude, self._very_rude = set(rude), set(rude[:_RUDEST])
        self._log_total = math.log(1 + sum(counts.values()))

    @classmethod
    def learn(cls, posts: Iterable[Post]) -> "Lexicon":
        """Build a lexicon from the posts' words, and from the spans that raters marked."""
        counts: Counter[str] = Counter()
        # Only uses in posts with span labels, as in other posts an unmarked word may be rude.
        judged: Counter[str] = Counter()
        marks: dict[str, float] = defaultdict(float)
        for post in posts:
            tokens = [token for token in find_tokens(post.text) if _is_word(token[0])]
            words = [comparable(token[0]) for token in tokens]
            counts.update(words)
            judged.update(words if post.opinions else [])
            places = as_range_array(token.span() for token in tokens)
            for ranges in (opinions := post.opinions):
                for index in (overlapping_range(places, ranges) >= 0).nonzero()[0]:
                    marks[words[index]] += 1 / len(opinions)
        rude = [word for word, marked in marks.items() if marked > max(0.5, judged[word] / 10)]
        # A word that occurs once is often a typing error, or somebody's name.
        common = {word: count for word, count in counts.most_common(_MOST_WORDS) if count > 1}
        rude.sort(key=lambda word: -marks[word])
        return cls(common | {word: counts[word] for word in rude}, rude)

    def joined_with(self, other: "Lexicon") -> "Lexicon":
        counts = Counter(self.counts) + Counter(other.counts)
        return Lexicon(dict(counts), list(dict.fromkeys([*self.rude, *other.rude])))

    def count(self, word: str) -> int:
        return self.counts.get(word.lower(), 0)

    def is_common(self, word: str) -> bool:
        return self.count(word) >= _COMMON

    def knows(self, spelling: str) -> bool:
        """Return whether this very spelling is known, with its accents and no hidden characters."""
        return is_latin_word(spelling) and comparable(spelling) in self.counts

    def is_rude(self, word: str) -> bool:
        return word in self._rude

    def is_very_rude(self, word: str) -> bool:
        """Return whether the word is near the top of the rude list.

        Many words further down were marked only because they stood beside a rude one.
        """
        return word in self._very_rude

    def has_rude(self, words: Iterable[str]) -> bool:
        return not self._rude.isdisjoint(words)

    def surprise(self, word: str) -> float:
        """Return a word's negative log-probability. For an unknown one, it grows with length."""
        count = self.count(word)
        return self._log_total - (math.log(count) if count else -1.5 * len(word))

    def respelt(self, spelling: str) -> Iterator[str]:
        """Yield the words that stretching and stand-ins could spell this way, likeliest first."""
        if words := self._by_skeleton.get(_skeleton(spelling)):
            # Only beside small letters can a capital I pass for an l.
            keys = spelling.lower() if spelling.isupper() else spelling
            runs = groupby(keys, lambda key: STAND_INS.get(key, key.lower()))
            pattern = "".join(_run_pattern(letters, "".join(run)) for letters, run in runs)
            yield from filter(re.compile(pattern).fullmatch, words)

    def matching(self, pattern: str, *, rude_only: bool) -> str | None:
        """Return the likeliest word that a regular expression matches in full, or None."""
        found = re.search(f"\n({pattern})\n", self._rude_lines if rude_only else self._all_lines)
        return found[1] if found else None

    @cached_property
    def has_accents(self) -> bool:
        """Whether the lexicon has languages in which accents are spelling, not a disguise."""
        return sum(not word.isascii() for word in self.counts) > _LOANWORDS * len(self.counts)

    @cached_property
    def rude_beginnings(self) -> set[str]:
        return {word[: 1 + size] for word in self.rude for size in range(len(word))}

    @cached_property
    def _likeliest_first(self) -> list[str]:
        """All words, with the rude ones first, as those are the ones that people disguise."""
        return list(dict.fromkeys([*self.rude, *self.counts]))

    @cached_property
    def _by_skeleton(self) -> dict[str, list[str]]:
        # One `_skeleton` call for all words, as each process builds this at its first odd word.
        index, skeletons = defaultdict(list), _skeleton(self._all_lines).split()
        for word, skeleton in zip(self._likeliest_first, skeletons, strict=True):
            index[skeleton].append(word)
        return dict(index)

    @cached_property
    def _rude_lines(self) -> str:
        """The rude words, one a line. Sorted by count, as raters seldom saw the strongest ones."""
        return "\n".join(["", *sorted(self.rude, key=self.count, reverse=True), ""])

    @cached_property
    def _all_lines(self) -> str:
        return "\n".join(["", *self._likeliest_first, ""])


def _is_word(token: str) -> bool:
    is_stretched = re.search(r"(.)\1\1", token)
    return is_latin_word(token) and len(token) <= LONGEST_WORD and not is_stretched


def _run_pattern(letters: str, run: str) -> str:
    """Return a regex for a run of characters, which may be a stretched letter.

    A pair of digits or symbols is two letters or a number, so it never matches one letter.
    """
    shortest = 2 if len(run) == 2 and not run.isalpha() else 1
    return f"[{letters}]{{{shortest},{len(run)}}}"


def _skeleton(spelling: str) -> str:
    """Return a key that a word shares with its stretched and stand-in spellings."""
    return re.sub(r"(.)(?=\1)", "", spelling.lower().translate(_SKELETON))
