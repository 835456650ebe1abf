"""Splitting a text into the encoder's pieces, each with its place in the original."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from tokenizers import Tokenizer

from ..disguises.plain_text import PlainText, Reading
from ..offsets import Overlaps, RangeArray, as_range_array, find_overlaps, move_ranges
from ..words import find_chunks, find_words


@dataclass(frozen=True)
class Pieces:
    text: str
    ids: list[int]
    # One for each id. A piece that is only a space is empty; bytes of one character share a range.
    ranges: RangeArray
    # A disguised word is one word here, whatever is between its letters.
    words: RangeArray
    readings: Sequence[Reading] = ()

    @cached_property
    def by_word(self) -> Overlaps:
        return find_overlaps(self.words, self.ranges)


def split_into_pieces(text: str, tokenizer: Tokenizer) -> Pieces:
    """Tokenize the text's chunks with exactly one space before each.

    So the kind and amount of white space cannot change a result, and WordPiece does not turn a
    word with an emoji glued on into one unknown piece.
    """
    chunks = find_chunks(text)
    spaced = "".join(f" {text[start:end]}" for start, end in chunks.tolist())
    encoding = tokenizer.encode(spaced, add_special_tokens=False)

    # Where each character of `spaced` starts and ends in `text`. The spaces have no width there.
    widths = chunks[:, 1] - chunks[:, 0] + 1
    spaces = np.cumsum(widths) - widths
    ends = np.arange(len(spaced)) + np.repeat(chunks[:, 0] - spaces, widths)
    starts = np.append(ends - 1, len(text))
    starts[spaces] += 1

    ranges = move_ranges(as_range_array(encoding.offsets), starts, ends)
    return Pieces(text, encoding.ids, np.maximum.accumulate(ranges), find_words(text))


def place_in_original(pieces: Pieces, plain: PlainText) -> Pieces:
    """Give the pieces of a plain text their ranges in the text that it was read from."""
    ranges, words = plain.in_original(pieces.ranges), plain.in_original(pieces.words)
    return Pieces(plain.original, pieces.ids, ranges, words, plain.readings)
