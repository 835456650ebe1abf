"""The steps in which an older pipeline departs from `pipeline.prediction`."""

from collections.abc import Sequence

import numpy as np

from ...backends.arrays import Floats
from ...backends.base import BaseTagger
from ...backends.heads import score_comments
from ...backends.predictions import Prediction
from ...core.decoding import UnitScores, sigmoid
from ...core.pieces import Pieces
from ...core.ragged import owners_of
from ..kinds import margins_over_flag, without_kinds
from ..prediction import NEVER, Predictor, Verdict
from .blame import with_blame, with_rude_words
from .language_layer import LanguageLayer
from .linear_layer import LinearLayer

# Nearly all typed spans in the training data were insults, so the sentence's kinds count for more.
_KIND_POWER = 3


def is_legacy(model: BaseTagger) -> bool:
    """Return whether the model needs `LegacyPredictor`."""
    return not model.settings.has_smooth_max or LanguageLayer.of(model).vote is not None


class LegacyPredictor(Predictor):
    def run_model(self, texts: Sequence[str]) -> Prediction:
        prediction = LanguageLayer.of(self.model).applied_to(super().run_model(texts))
        return LinearLayer.of(self.model).applied_to(prediction)

    def score(self, prediction: Prediction) -> Verdict:
        if not self.model.settings.reads_sentences:
            return self._score_whole_texts(prediction)
        if not self.model.settings.has_smooth_max:
            prediction = prediction._replace(type_logits=self._weigh_types_by_kind(prediction))
        return super().score(prediction)

    def mark(self, words: UnitScores, pieces: Pieces, verdict: Verdict) -> UnitScores:
        if self.model.settings.has_smooth_max:
            return super().mark(words, pieces, verdict)
        focused = self.focus(words, pieces)
        if not (pieces.sentences and verdict.is_flagged.any()):
            return focused
        focused = with_blame(pieces, focused, words, verdict, self.settings["threshold"])
        return with_rude_words(pieces.joined, focused, words, verdict, self.model)

    def _score_whole_texts(self, prediction: Prediction) -> Verdict:
        """Pool each text's word scores. The whole text then counts as its one sentence."""
        pieces, units, type_logits, summaries, *_ = prediction
        model, labels = self.model, self.model.settings.comment_labels
        inputs = units.probabilities, pieces.joined.cuts(units.units), summaries
        comments = score_comments(model.settings.comment_score, model.head_weights(), *inputs)
        is_flagged = margins_over_flag(comments, labels, self.settings) > 0
        comments[:, 0] = without_kinds(comments, labels, self.settings["ignore"])
        return Verdict(
            units, type_logits, comments, is_flagged, comments[:, 0], is_flagged, is_flagged
        )

    def _weigh_types_by_kind(self, prediction: Prediction) -> Floats:
        labels, types = self.model.settings.comment_labels, self.model.settings.span_types
        if not (kinds := [kind for kind in types if kind in labels]):
            return prediction.type_logits
        assert prediction.sentence_logits is not None
        scores = sigmoid(prediction.sentence_logits)
        by_type = np.full((len(scores), len(types)), NEVER, np.float32)
        for kind in kinds:
            by_type[:, types.index(kind)] = _KIND_POWER * np.log(scores[:, labels.index(kind)])
        return prediction.type_logits + by_type[owners_of(prediction.pieces.for_encoder.cuts)]
