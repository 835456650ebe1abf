"""Splitting a text into the encoder's pieces, each with its place in the original."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from tokenizers import Tokenizer

from ..offsets import Overlaps, RangeArray, as_range_array, find_overlaps
from ..words import find_chunks, find_words


@dataclass(frozen=True)
class Pieces:
    text: str
    ids: list[int]
    # One for each id. A piece that is only a space is empty; bytes of one character share a range.
    ranges: RangeArray

    @cached_property
    def words(self) -> RangeArray:
        return find_words(self.text)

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

    first, stop = as_range_array(encoding.offsets).T
    ranges = np.stack([starts[first], np.maximum(starts[first], ends[np.maximum(stop, 1) - 1])], 1)
    return Pieces(text, encoding.ids, np.maximum.accumulate(ranges))
