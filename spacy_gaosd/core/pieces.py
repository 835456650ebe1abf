"""A batch of texts in the encoder's pieces, each with its place in the original."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .disguises.plain_text import PlainText, Reading
from .offsets import Overlaps, RangeArray, find_overlaps
from .ragged import Cuts, RaggedText
from .sentences import Sentences


@dataclass(frozen=True)
class Pieces:
    """All ranges are in the joined text."""

    joined: RaggedText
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
    # Only for a model that reads each sentence by itself.
    sentences: Sentences | None = None
    # Only for a model with a screen: its guess at each sentence's labels.
    screen_logits: NDArray[np.float32] | None = None

    @property
    def for_encoder(self) -> "Pieces":
        """With a cut between all that is to be read apart."""
        return replace(self, cuts=self.sentences.cuts) if self.sentences else self

    @cached_property
    def by_word(self) -> Overlaps:
        return find_overlaps(self.words, self.ranges)


def place_in_original(pieces: Pieces, plain: Sequence[PlainText]) -> Pieces:
    """Give the pieces of plain texts their ranges in the texts that those were read from."""
    readings = [one.readings for one in plain]
    if not any(readings):
        return replace(pieces, readings=readings)
    joined = RaggedText.of([one.original for one in plain])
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
