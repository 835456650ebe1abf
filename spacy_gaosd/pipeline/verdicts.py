"""Each comment's scores and flag, from its sentences or, in the papers' models, from its words."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.arrays import Floats
from ..backends.base import BaseTagger
from ..backends.heads import score_comments
from ..backends.predictions import Prediction
from ..core.decoding import Probabilities, UnitScores, sigmoid
from ..core.offsets import Range, overlap_bounds
from ..core.ragged import owners_of
from .kinds import margins_over_flag, without_kinds

# Nearly all typed words of the data are insults, so the sentence's kinds get the larger say.
_KIND_POWER = 3
_NEVER = -1e4


class Verdict(NamedTuple):
    units: UnitScores
    type_logits: Floats  # (pieces, types)
    comments: Probabilities  # (texts, labels)
    is_flagged: NDArray[np.bool_]
    # The toxic score and the flag of each sentence or, if none is read alone, of each text.
    sentence_scores: Probabilities
    sentence_flags: NDArray[np.bool_]
    # Each sentence that would be flagged alone, and its score.
    culprits: Mapping[Range, float] = {}


def judge_by_words(
    model: BaseTagger, prediction: Prediction, settings: Mapping[str, Any]
) -> Verdict:
    pieces, units, type_logits, summaries, *_ = prediction
    inputs = units.probabilities, pieces.joined.cuts(units.units), summaries
    comments = score_comments(model.settings.comment_score, model.head_weights(), *inputs)
    labels = model.settings.comment_labels
    is_flagged = margins_over_flag(comments, labels, settings) > 0
    comments[:, 0] = without_kinds(comments, labels, settings["ignore"])
    return Verdict(units, type_logits, comments, is_flagged, comments[:, 0], is_flagged)


def judge_by_sentence(
    model: BaseTagger, prediction: Prediction, settings: Mapping[str, Any]
) -> Verdict:
    """Each score is that of the worst sentence, so the others can neither lower nor raise it."""
    pieces, units, type_logits, _, logits, _ = prediction
    assert pieces.sentences and logits is not None
    cuts, by_text = pieces.sentences
    labels, types, ignored = (
        model.settings.comment_labels,
        model.settings.span_types,
        settings["ignore"],
    )
    scores = sigmoid(logits)
    margins = margins_over_flag(scores, labels, settings)
    scores[:, 0] = without_kinds(scores, labels, ignored)

    kinds = [kind for kind in types if kind in labels]
    if kinds and not model.settings.has_smooth_max:
        by_type = np.full((len(scores), len(types)), _NEVER, np.float32)
        for kind in kinds:
            by_type[:, types.index(kind)] = _KIND_POWER * np.log(scores[:, labels.index(kind)])
        type_logits = type_logits + by_type[owners_of(cuts)]
    if ignored:
        is_ignored = np.isin(types, ignored)
        first_pieces, _ = overlap_bounds(units.units, pieces.ranges)
        is_kept = ~is_ignored[type_logits[first_pieces].argmax(1)]
        units = units._replace(probabilities=units.probabilities * is_kept)
        type_logits = np.where(is_ignored, 2 * _NEVER, type_logits)

    is_culprit = (margins > 0) & (np.diff(cuts) > 0)
    is_flagged = np.logical_or.reduceat(is_culprit, by_text[:-1])
    culprits = {
        (int(pieces.ranges[cuts[own], 0]), int(pieces.ranges[cuts[own + 1] - 1, 1])): scores[own, 0]
        for own in np.flatnonzero(is_culprit)
    }
    comments = np.maximum.reduceat(scores, by_text[:-1])
    return Verdict(units, type_logits, comments, is_flagged, scores[:, 0], is_culprit, culprits)
