"""Making the marked words agree with the flag."""

import numpy as np

from ..core.decoding import UnitScores
from ..core.offsets import overlap_bounds
from ..core.pieces import Pieces
from ..core.ragged import owners_of
from .verdicts import Verdict

# A site's rules can flag a sentence that scores less. Its words are chosen as if it scored this.
_LEAST_IF_FLAGGED = 0.5


def scaled_to_sentences(
    words: UnitScores, pieces: Pieces, verdict: Verdict, threshold: float
) -> UnitScores:
    """A flagged sentence's likeliest word has the sentence's score, and is always marked.

    In another sentence, the words fade as the sentence's score falls towards zero.
    """
    owners = owners_of(pieces.for_encoder.cuts)[overlap_bounds(words.units, pieces.ranges)[0]]
    own, highest = words.probabilities, np.full(len(verdict.sentence_scores), np.finfo(float).tiny)
    np.maximum.at(highest, owners, own)
    scores, highest = verdict.sentence_scores[owners], highest[owners]
    raised = own / highest * np.maximum(scores, highest).clip(min=_LEAST_IF_FLAGGED)
    raised = np.maximum(raised, threshold * (own == highest))
    faded = own * (scores / _LEAST_IF_FLAGGED).clip(max=1)
    return words._replace(probabilities=np.where(verdict.sentence_flags[owners], raised, faded))
