"""A batch of texts in the encoder's pieces, each with its place in the original."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ..disguises.plain_text import PlainText, Reading
from ..joined import Cuts, Joined
from ..offsets import Overlaps, RangeArray, find_overlaps


@dataclass(frozen=True)
class Pieces:
    """All ranges are in the joined text."""

    joined: Joined
    ids: NDArray[np.int64]
    cuts: Cuts
    # One for each id. A piece that is only a space is empty; bytes of one character share a range.
    ranges: RangeArray
    # A disguised word is one word here, whatever is between its letters.
    words: RangeArray
    # What an encoder without a fixed vocabulary means by its ids.
    vocabulary: Sequence[str] = ()
    # Each text's disguised words, by their place in that text.
    readings: Sequence[Sequence[Reading]] = ()

    @cached_property
    def by_word(self) -> Overlaps:
        return find_overlaps(self.words, self.ranges)


def words_as_pieces(joined: Joined, words: RangeArray) -> Pieces:
    """The vocabulary lists the words in their order, repeats and all."""
    spellings = [joined.text[start:end] for start, end in words.tolist()]
    return Pieces(joined, np.arange(len(words)), joined.cuts(words), words, words, spellings)


def pool_texts(features: Tensor, cuts: Cuts) -> Tensor:
    """The mean of each text's rows, of shape (texts, width)."""
    rows = torch.arange(len(features), device=features.device)
    return functional.embedding_bag(rows, features, torch.as_tensor(cuts[:-1]).to(rows))


def pool_words(features: Tensor, pieces: Pieces) -> Tensor:
    """The mean of each word's pieces, of shape (words, width)."""
    parts = torch.as_tensor(pieces.by_word.parts, device=features.device)
    starts = torch.as_tensor(pieces.by_word.starts, device=features.device)
    return functional.embedding_bag(parts, features, starts) if len(parts) else features[:0]


def place_in_original(pieces: Pieces, plain: Sequence[PlainText]) -> Pieces:
    """Give the pieces of plain texts their ranges in the texts that those were read from."""
    readings = [one.readings for one in plain]
    if not any(readings):
        return replace(pieces, readings=readings)
    joined = Joined.of([one.original for one in plain])
    whole = PlainText(
        joined.text,
        [
            Reading(start + shift, end + shift, word)
            for own, shift in zip(readings, joined.starts.tolist(), strict=False)
            for start, end, word in own
        ],
    )
    ranges, words = whole.in_original(pieces.ranges), whole.in_original(pieces.words)
    return replace(pieces, joined=joined, ranges=ranges, words=words, readings=readings)
