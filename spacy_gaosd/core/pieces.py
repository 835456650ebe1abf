"""A batch of texts, split into the tokens that an encoder reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .disguises.plain_text import PlainText, Reading
from .offsets import Overlaps, RangeArray, find_overlaps, overlap_bounds
from .ragged import Cuts, RaggedText, owners_of
from .sentences import Sentences


@dataclass(frozen=True)
class Pieces:
    """A tokenized batch of texts. All ranges are in the joined text.

    A piece is one of the encoder's tokens: a subword for a transformer, or a whole word for the
    n-gram encoder.
    """

    joined: RaggedText
    ids: NDArray[np.int64]
    cuts: Cuts
    # One for each id. A piece that is only a space is empty; bytes of one character share a range.
    ranges: RangeArray
    # A disguised word is one word here, whatever is between its letters.
    words: RangeArray
    # The word that each id stands for, if the encoder has no fixed vocabulary.
    vocabulary: Sequence[str] = ()
    # Each text's readings of disguised words. Their offsets are in that text, not the joined one.
    readings: Sequence[Sequence[Reading]] = ()
    # Only for a model that reads each sentence by itself.
    sentences: Sentences | None = None
    # Only for a model with a screen (see `backends.screen`): its logits for each sentence.
    screen_logits: NDArray[np.float32] | None = None

    @property
    def for_encoder(self) -> "Pieces":
        """The same pieces, cut by sentence instead of by text if the model reads sentences."""
        return replace(self, cuts=self.sentences.cuts) if self.sentences else self

    @cached_property
    def by_word(self) -> Overlaps:
        return find_overlaps(self.words, self.ranges)

    def sentences_of(self, units: RangeArray) -> NDArray[np.int64]:
        """Return the index of each unit's sentence, or of its text if sentences are not read."""
        return owners_of(self.for_encoder.cuts)[overlap_bounds(units, self.ranges)[0]]


def place_in_original(pieces: Pieces, plain: Sequence[PlainText]) -> Pieces:
    """Map the pieces' ranges from the texts with disguises undone back to the originals."""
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
