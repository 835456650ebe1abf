"""A text with its disguised words spelt plainly, and the mapping back to the original's offsets."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
import regex

from ..offsets import Range, RangeArray, as_range_array, move_ranges, overlapping_range
from .lexicon import Lexicon
from .look_alikes import fold, is_foreign
from .run_together import read_run_together, split_letters
from .spellings import is_likelier_whole, read_token, undo_stand_ins
from .tokens import find_parts, find_tokens

MOST_FRAGMENTS = 4
_WIDEST_GAP = 3


class Reading(NamedTuple):
    """A replacement: the model reads `word` in place of the original's `start:end`.

    For example, "1d1ot" is read as "idiot". An empty `word` hides those characters from the model.
    """

    start: int
    end: int
    word: str


class PlainText:
    """An `original` text, its readings, and the `text` that results from applying them."""

    def __init__(self, original: str, readings: Sequence[Reading]) -> None:
        self.original = original
        self.readings = readings
        parts, done = [], 0
        for start, end, word in readings:
            parts += [original[done:start], word]
            done = end
        self.text = "".join([*parts, original[done:]]) if parts else original

    def then(self, readings: Sequence[Reading]) -> "PlainText":
        """Add readings whose offsets are in `text`. Each replaces earlier ones that it overlaps."""
        if not readings or not self.readings:
            return PlainText(self.original, readings) if readings else self
        ranges = self.in_original(as_range_array(one[:2] for one in readings)).tolist()
        later: list[Reading] = []
        for (start, end), reading in zip(ranges, readings, strict=True):
            if not later or later[-1].end <= start:
                later.append(Reading(start, end, reading.word))
        return self._overlaid(later)

    def skipping(self, ranges: Iterable[Range]) -> "PlainText":
        """Return a copy whose `text` leaves out these ranges of the original."""
        return self._overlaid([Reading(start, end, "") for start, end in ranges])

    def _overlaid(self, later: Sequence[Reading]) -> "PlainText":
        earlier = as_range_array(one[:2] for one in self.readings)
        is_kept = overlapping_range(earlier, (one[:2] for one in later)) < 0
        return PlainText(self.original, sorted([*compress(self.readings, is_kept), *later]))

    def in_original(self, ranges: RangeArray) -> RangeArray:
        """Map ranges of `text` to the original. Part of a reading maps to its whole disguise."""
        if not self.readings:
            return ranges
        starts, ends, done = [], [], 0
        last = Reading(len(self.original), len(self.original), "")
        for start, end, word in [*self.readings, last]:
            starts += [np.arange(done, start), np.full(len(word), start)]
            ends += [np.arange(done, start) + 1, np.full(len(word), end)]
            done = end
        return move_ranges(ranges, np.concatenate([*starts, [last.end]]), np.concatenate(ends))


def reveal(text: str, lexicon: Lexicon) -> PlainText:
    """Find the text's disguised words, and return it with them spelt plainly."""
    tokens = list(find_tokens(text))
    readings: list[Reading] = []
    index = 0
    while index < len(tokens):
        if run := _spaced_letters(tokens, index):
            readings += _read_spaced(run, lexicon)
        elif run := _split_word(tokens[index : index + MOST_FRAGMENTS], lexicon):
            word = "".join(token[0] for token in run).lower()
            readings.append(Reading(run[0].start(), run[-1].end(), word))
        else:
            readings += read_alone(tokens[index], lexicon)
        index += len(run) or 1
    return PlainText(text, [_in_case_of(text, reading) for reading in readings])


def read_alone(token: regex.Match, lexicon: Lexicon) -> Iterator[Reading]:
    """Yield a token's readings. Try it whole, then its parts, then those without edge symbols."""
    if word := _read_word(token[0], lexicon):
        yield Reading(token.start(), token.end(), word)
        return
    for part in [] if lexicon.knows(token[0]) else find_parts(token):
        bare = part[0].strip("*$@#%!|")
        for spelling in dict.fromkeys([part[0], bare]):
            if spelling != token[0] and (word := _read_word(spelling, lexicon)):
                start = part.start() + part[0].index(spelling)
                yield Reading(start, start + len(spelling), word)
                break


def _read_word(spelling: str, lexicon: Lexicon) -> str | None:
    word = None if lexicon.knows(spelling) else read_token(spelling, lexicon)
    return word or read_run_together(spelling, lexicon)


def _split_word(tokens: Sequence[regex.Match], lexicon: Lexicon) -> Sequence[regex.Match]:
    """Return the first few tokens if they are a rude word with spaces in it, as in "mo ro n"."""
    for size in range(len(tokens), 1, -1):
        fragments = [token[0] for token in tokens[:size]]
        word = "".join(fragments).lower()
        if (
            len(word) > 2
            and lexicon.is_rude(word)
            and all(_gap(*pair) == " " for pair in pairwise(tokens[:size]))
            and is_likelier_whole(word, fragments, lexicon)
        ):
            return tokens[:size]
    return []


def _spaced_letters(tokens: Sequence[regex.Match], first: int) -> Sequence[regex.Match]:
    """Return the run from `first` of three or more evenly spaced characters, as in "i d i o t"."""
    stop = first
    while stop < len(tokens) and len(fold(tokens[stop][0])) == 1:
        if stop > first:
            gap = _gap(tokens[stop - 1], tokens[stop])
            if len(gap) > _WIDEST_GAP or gap != _gap(tokens[first], tokens[first + 1]):
                break
        stop += 1
    return tokens[first:stop] if stop - first > 2 else []


def _read_spaced(run: Sequence[regex.Match], lexicon: Lexicon) -> Iterator[Reading]:
    """Yield the words in a run of spaced letters. "what a s t u p i d idea" has two in its run."""
    spelling = "".join(token[0] for token in run)
    folded = fold(spelling)
    if lexicon.has_accents and not spelling.isascii() and not lexicon.is_rude(folded.lower()):
        # Portuguese and Vietnamese have rows of words of one letter.
        return
    if is_foreign(spelling) or not folded.isascii() or not any(map(str.isalpha, folded)):
        return
    if word := read_token(folded, lexicon):
        yield Reading(run[0].start(), run[-1].end(), word)
    elif 2 * sum(map(str.isalpha, folded)) > len(folded):
        letters = undo_stand_ins(folded)
        for first, stop in split_letters(letters, lexicon):
            yield Reading(run[first].start(), run[stop - 1].end(), letters[first:stop])


def _gap(first: regex.Match, second: regex.Match) -> str:
    return first.string[first.end() : second.start()]


def _in_case_of(text: str, reading: Reading) -> Reading:
    """Give a reading the original's letter case, as a cased encoder can recognise shouting."""
    original = text[reading.start : reading.end]
    if original.isupper():
        return reading._replace(word=reading.word.upper())
    return reading._replace(word=reading.word.capitalize()) if original[0].isupper() else reading
