"""A site's own lists of phrases that are never marked, and that always are."""

from collections.abc import Iterable, Iterator

import numpy as np

from .decoding import UnitScores
from .errors import InputError
from .offsets import Range, RangeArray, as_range_array, overlapping_range
from .words import find_words


class PhraseLists:
    """Matches whole words, in any letter case and with any white space between them."""

    def __init__(self, *, allow: Iterable[str], deny: Iterable[str]) -> None:
        self._is_denied: dict[tuple[str, ...], bool] = {}
        for is_denied, phrases in [(False, allow), (True, deny)]:
            for phrase in phrases:
                key = tuple(_spell(phrase, find_words(phrase))[0])
                if not key:
                    raise InputError("allow and deny cannot hold an empty phrase.")
                if self._is_denied.setdefault(key, is_denied) != is_denied:
                    raise InputError(f"{phrase!r} is in both allow and deny.")
        self._lengths = sorted({len(key) for key in self._is_denied}, reverse=True)

    def apply(self, text: str, words: RangeArray, scores: UnitScores) -> UnitScores:
        """Drop the model's scores inside every match, and score each denied match as certain."""
        matches = dict(self._find(text, words)) if self._is_denied else {}
        if not matches:
            return scores
        is_free = overlapping_range(scores.units, matches) < 0
        denied = as_range_array(match for match, is_denied in matches.items() if is_denied)
        units = np.concatenate([scores.units[is_free], denied])
        probabilities = np.concatenate([scores.probabilities[is_free], np.ones(len(denied))])
        order = np.argsort(units[:, 0], kind="stable")
        return UnitScores(units[order], probabilities[order])

    def _find(self, text: str, words: RangeArray) -> Iterator[tuple[Range, bool]]:
        """Go from left to right, and take the longest phrase that starts at each word."""
        spelled, ranges = _spell(text, words)
        first = 0
        while first < len(spelled):
            candidates = (tuple(spelled[first : first + length]) for length in self._lengths)
            key = next(filter(self._is_denied.__contains__, candidates), ())
            if key:
                yield (ranges[first][0], ranges[first + len(key) - 1][1]), self._is_denied[key]
            first += len(key) or 1


def _spell(text: str, words: RangeArray) -> tuple[list[str], list[Range]]:
    """The form in which words are compared, and where each is."""
    spelled: list[str] = []
    ranges: list[Range] = []
    for start, end in words.tolist():
        if text[start - 1 : end] == "$$" and ranges:
            # spaCy's config doubles each "$" on saving, so a run of them must count as one.
            ranges[-1] = (ranges[-1][0], end)
        else:
            # Phones type a curly apostrophe where a list has a straight one.
            spelled.append(text[start:end].casefold().replace("’", "'"))
            ranges.append((start, end))
    return spelled, ranges
