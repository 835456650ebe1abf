"""The lexicons' rude terms, and the kinds that a text's terms suggest."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ...core.posts import KINDS, Post, is_toxic

_WORD = re.compile("[a-z]+")
_LONGEST_TERM = 2  # In words.
# A term must be this many times as common in toxic comments. Otherwise it has an innocent sense.
_TOXIC_RATIO = 2


def is_fully_rated(post: Post) -> bool:
    """Return whether raters were asked about the kinds, so that finding none means harmless."""
    return len(post.cats) >= len(KINDS) - 1


class Terms:
    """The rude terms of the lexicons, each with its kind of abuse."""

    def __init__(self, entries: Iterable[Post], comments: Iterable[Post]) -> None:
        """Keep the entries that the labelled comments do not show to be innocent."""
        self._kinds: dict[str, str] = {}
        for entry in entries:
            term = entry.text.lower()
            if re.fullmatch("[a-z]{3,}( [a-z]+)?", term) and (entry.toxicity or 0) > 0:
                kinds = [kind for kind, label in entry.cats.items() if label]
                self._kinds[term] = kinds[0] if kinds else self._kinds.get(term, "profanity")
        uses: Counter[tuple[str, bool]] = Counter()
        for post in comments:
            if (toxic := is_toxic(post.toxicity or 0)) or is_fully_rated(post):
                uses.update((term, toxic) for term in set(self._find(post.text)))
        self._kinds = {
            term: kind
            for term, kind in self._kinds.items()
            # A phrase of plain words that no toxic comment uses is likelier to be meant plainly.
            if uses[term, True] >= max(" " in term, _TOXIC_RATIO * uses[term, False])
        }

    def of_kind(self, kind: str) -> list[str]:
        return [term for term, own in self._kinds.items() if own == kind]

    def kinds_in(self, text: str) -> set[str]:
        return {self._kinds[term] for term in self._find(text)}

    def _find(self, text: str) -> Iterator[str]:
        words = _WORD.findall(text.lower())
        for size in range(1, _LONGEST_TERM + 1):
            phrases = map(" ".join, zip(*(words[first:] for first in range(size)), strict=False))
            yield from filter(self._kinds.__contains__, phrases)
