"""A rough copy of the small model, which spares a transformer the plainly harmless sentences."""

from dataclasses import replace
from typing import Self

import numpy as np

from ..core.pieces import Pieces
from ..core.sentences import Sentences
from .arrays import Arrays, Floats
from .heads import score_sentences
from .int8 import Int8Weights
from .ngrams import NgramEncoder

# Few enough that the table compresses into what the size limit leaves beside the transformer.
_LEVELS_IN_A_DEVIATION = 4


class Screen:
    def __init__(self, by_name: dict[str, Floats]) -> None:
        """It takes the weights of an `NgramEncoder` and of its sentence head."""
        rows, width = by_name["table"].shape
        self._encoder = NgramEncoder(rows, width, 0)
        self._weights: Arrays = self._encoder.weights
        self._weights.by_name = by_name

    def __call__(self, pieces: Pieces, sentences: Sentences) -> Floats:
        """The logits of the sentences of another encoder's pieces."""
        words = self._encoder.split(pieces.joined)
        starts = np.append(pieces.ranges[:, 0], 0)[sentences.cuts]
        own_cuts = np.searchsorted(words.ranges[:, 1], starts, side="right")
        # A text can start with a word that the other encoder drops.
        own_cuts[sentences.by_text] = words.cuts
        features, _ = self._encoder.encode(replace(words, cuts=own_cuts))
        return score_sentences(self._weights, features, own_cuts)

    def to_bytes(self) -> bytes:
        """Each word's vector is normalised, so the table can stay in steps."""
        table = self._weights["table"]
        steps = (table * _LEVELS_IN_A_DEVIATION / table.std()).round().clip(-127, 127)
        return Int8Weights(self._weights.by_name | {"table": steps.astype(np.int8)}).to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        saved = Int8Weights().from_bytes(data).by_name
        return cls({name: one.astype(np.float32) for name, one in saved.items()})
