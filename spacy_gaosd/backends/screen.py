"""The screen: a cheap first pass that lets a transformer skip plainly harmless sentences."""

from dataclasses import replace
from typing import Self

import numpy as np

from ..core.pieces import Pieces
from ..core.sentences import Sentences
from .arrays import Arrays, Floats
from .heads import score_sentences
from .int8 import Int8Weights
from .ngrams import NgramEncoder

# Quantization levels. Few enough that the table fits in the size limit beside the transformer.
_LEVELS_IN_A_DEVIATION = 4


class Screen:
    """A coarsely quantized n-gram model that scores each sentence before the transformer does.

    It clears a sentence whose scores are all below `clear_below`, and the transformer skips that.
    """

    def __init__(self, by_name: dict[str, Floats]) -> None:
        """Build the screen from the weights of an `NgramEncoder` and of its sentence head."""
        rows, width = by_name["table"].shape
        self._encoder = NgramEncoder(rows, width, 0)
        self._weights: Arrays = self._encoder.weights
        self._weights.by_name = by_name

    def __call__(self, pieces: Pieces, sentences: Sentences) -> Floats:
        """Return the logits of each sentence. `pieces` come from the transformer's tokenizer."""
        words = self._encoder.split(pieces.joined)
        starts = np.append(pieces.ranges[:, 0], 0)[sentences.cuts]
        own_cuts = np.searchsorted(words.ranges[:, 1], starts, side="right")
        # A text can start with a word that the other encoder drops.
        own_cuts[sentences.by_text] = words.cuts
        features, _ = self._encoder.encode(replace(words, cuts=own_cuts))
        return score_sentences(self._weights, features, own_cuts)

    def to_bytes(self) -> bytes:
        """Save with the table in int8. Word vectors are normalised, so its scale is not needed."""
        table = self._weights["table"]
        steps = (table * _LEVELS_IN_A_DEVIATION / table.std()).round().clip(-127, 127)
        return Int8Weights(self._weights.by_name | {"table": steps.astype(np.int8)}).to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        saved = Int8Weights().from_bytes(data).by_name
        return cls({name: one.astype(np.float32) for name, one in saved.items()})
