"""A model's output for a batch of texts, and the words that it read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.decoding import UnitScores
from ..core.pieces import Pieces
from ..core.ragged import owners_of
from .arrays import Floats


class Prediction(NamedTuple):
    """The model's raw output for a batch, before thresholds and a site's rules are applied."""

    pieces: Pieces
    scores: UnitScores
    type_logits: Floats  # (pieces, types)
    summaries: Floats  # (texts, width)
    sentence_logits: Floats | None = None  # (sentences, labels)
    # The pooled input of a legacy sentence head. Zeros where the screen cleared the sentence.
    sentence_features: Floats | None = None


def list_words(pieces: Pieces) -> tuple[list[str], NDArray[np.int64]]:
    """Return each word as the model read it, in lower case, and the index of its sentence.

    If the model does not read sentences, each text counts as one.
    """
    wholes, parts, starts = pieces.by_word
    # A reading can be a part of a word, as the reference in "id&#105;ot" is.
    letters = list(pieces.joined.text)
    for own, shift in zip(pieces.readings, pieces.joined.starts.tolist(), strict=False):
        for start, end, word in own:
            letters[start + shift : end + shift] = [word, *[""] * (end - start - 1)]
    words = ["".join(letters[start:end]).lower() for start, end in wholes.tolist()]
    return words, owners_of(pieces.for_encoder.cuts)[parts[starts]]
