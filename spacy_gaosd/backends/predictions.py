"""A model's output for a batch of texts, and the words that it read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.decoding import UnitScores
from ..core.pieces import Pieces
from ..core.ragged import owners_of
from .arrays import Floats


class Prediction(NamedTuple):
    pieces: Pieces
    scores: UnitScores
    type_logits: Floats  # (pieces, types)
    summaries: Floats  # (texts, width)
    sentence_logits: Floats | None = None  # (sentences, labels)
    # What a legacy sentence head reads. Zeros where the screen cleared the sentence.
    sentence_features: Floats | None = None


def list_words(pieces: Pieces) -> tuple[list[str], NDArray[np.int64]]:
    """Each word as the model read it, in lower case, and the sentence that it is in.

    To a model that does not read sentences, each text is one.
    """
    wholes, parts, starts = pieces.by_word
    # A reading can be a part of a word, as the reference in "id&#105;ot" is.
    letters = list(pieces.joined.text)
    for own, shift in zip(pieces.readings, pieces.joined.starts.tolist(), strict=False):
        for start, end, word in own:
            letters[start + shift : end + shift] = [word, *[""] * (end - start - 1)]
    words = ["".join(letters[start:end]).lower() for start, end in wholes.tolist()]
    return words, owners_of(pieces.for_encoder.cuts)[parts[starts]]
