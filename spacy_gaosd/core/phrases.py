"""A site's own phrases: allowed ones are never marked, and denied ones always are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np

from .decoding import UnitScores
from .disguises.plain_text import PlainText, Reading
from .errors import InputError
from .offsets import Range, as_range_array, overlapping_range
from .words import comparable, find_words

# In Turkish, "I" is the capital of this letter. Any text may be Turkish, so both are tried.
_DOTLESS = "\N{LATIN SMALL LETTER DOTLESS I}"
# Whether each matched range is denied, in the order of the text.
Matches = dict[Range, bool]


class PhraseLists:
    """A matcher of allowed and denied phrases: whole words, in any case and with any spacing."""

    def __init__(self, *, allow: Iterable[str], deny: Iterable[str]) -> None:
        self._is_denied: dict[tuple[str, ...], bool] = {}
        for is_denied, phrases in [(False, allow), (True, deny)]:
            for phrase in phrases:
                for form in _in_either_casing(phrase):
                    if not (key := tuple(_spell(form)[0])):
                        raise InputError("allow and deny cannot hold an empty phrase.")
                    if self._is_denied.setdefault(key, is_denied) != is_denied:
                        raise InputError(f"{phrase!r} is in both allow and deny.")
        self._lengths = sorted({len(key) for key in self._is_denied}, reverse=True)
        self._may_be_turkish = any(_DOTLESS in word for key in self._is_denied for word in key)

    @property
    def is_empty(self) -> bool:
        return not self._is_denied

    def find(self, text: str, readings: Sequence[Reading]) -> Matches:
        """Match the text as written and with disguises undone. As written wins any overlap."""
        written = dict(self._find(PlainText(text, [])))
        read = dict(self._find(PlainText(text, readings))) if readings else {}
        is_free = overlapping_range(as_range_array(read), written) < 0
        return dict(sorted([*written.items(), *compress(read.items(), is_free)]))

    def without_allowed(self, plain: PlainText) -> PlainText:
        """Return the text with its allowed phrases hidden from the model."""
        matches = self.find(plain.original, plain.readings)
        return plain.skipping([bounds for bounds, is_denied in matches.items() if not is_denied])

    def _find(self, plain: PlainText) -> Iterator[tuple[Range, bool]]:
        """Go from left to right, and take the longest phrase that starts at each word."""
        forms = _in_either_casing(plain.text) if self._may_be_turkish else [plain.text]
        spellings, places = zip(*map(_spell, forms), strict=True)
        ranges = plain.in_original(as_range_array(places[0])).tolist()
        first = 0
        while first < len(ranges):
            candidates = (
                tuple(spelled[first : first + length])
                for length in self._lengths
                for spelled in spellings
            )
            key = next(filter(self._is_denied.__contains__, candidates), ())
            if key:
                yield (ranges[first][0], ranges[first + len(key) - 1][1]), self._is_denied[key]
            first += len(key) or 1


def without_matches(scores: UnitScores, matches: Matches) -> UnitScores:
    """Drop the units that overlap any matched phrase, allowed or denied."""
    if not matches:
        return scores
    is_free = overlapping_range(scores.units, matches) < 0
    return UnitScores(scores.units[is_free], scores.probabilities[is_free])


def with_denied(scores: UnitScores, matches: Matches) -> UnitScores:
    """Add each denied phrase as one unit with a probability of 1."""
    if not any(matches.values()):
        return scores
    scores = without_matches(scores, matches)
    denied = as_range_array(compress(matches, matches.values()))
    units = np.concatenate([scores.units, denied])
    probabilities = np.concatenate([scores.probabilities, np.ones(len(denied))])
    order = np.argsort(units[:, 0], kind="stable")
    return UnitScores(units[order], probabilities[order])


def _in_either_casing(text: str) -> list[str]:
    return [text, text.replace("I", _DOTLESS)] if "I" in text else [text]


def _spell(text: str) -> tuple[list[str], list[Range]]:
    """Return the text's words in the form in which they are compared, and their ranges."""
    spelled: list[str] = []
    ranges: list[Range] = []
    for start, end in find_words(text).tolist():
        if text[start - 1 : end] == "$$" and ranges:
            # spaCy's config doubles each "$" on saving, so a run of them must count as one.
            ranges[-1] = (ranges[-1][0], end)
        elif word := comparable(text[start:end]):
            spelled.append(word)
            ranges.append((start, end))
    return spelled, ranges
