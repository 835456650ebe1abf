"""What `adapt` saved in pipelines of format 2: a linear shift of each sentence's toxic logit."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from thinc.api import Model

from ...backends.arrays import Floats
from ...backends.predictions import Prediction, list_words
from ...core.decoding import sigmoid
from ...core.offsets import overlap_bounds

_LOWEST_LOGIT = -12
# A word of this weight gets a score of at least 0.5, so that a site's own terms are marked.
_WEIGHT_OF_A_RUDE_WORD = 3.5
_LEAST_TO_MARK = 1.0


@dataclass(frozen=True)
class LinearLayer:
    weights: Floats
    words: Mapping[str, float]
    # The label of each text that it learnt from, by the text's hash.
    learnt: Mapping[int, bool]

    @classmethod
    def of(cls, model: Model) -> "LinearLayer":
        weights, words, learnt = model.attrs.get("site_layer", [[], [], []])
        return cls(np.array(weights, np.float32), dict(words), dict(learnt))

    def applied_to(self, prediction: Prediction) -> Prediction:
        if not self.weights.size or prediction.sentence_logits is None:
            return prediction
        pieces, (units, probabilities) = prediction.pieces, prediction.scores
        words, sentences = list_words(pieces)
        logits = prediction.sentence_logits.copy()
        logits[:, 0] += _list_inputs(prediction) @ self.weights
        for sentence, word in dict.fromkeys(zip(sentences.tolist(), words, strict=True)):
            logits[sentence, 0] += self.words.get(word, 0)

        own = np.array([self.words.get(word, 0) for word in words])
        is_rude, probabilities = own >= _LEAST_TO_MARK, probabilities.copy()
        bounds = overlap_bounds(pieces.by_word.wholes[is_rude], units)
        for first, stop, weight in zip(*bounds, own[is_rude], strict=True):
            least = sigmoid(weight - _WEIGHT_OF_A_RUDE_WORD)
            probabilities[first:stop] = probabilities[first:stop].clip(min=least)
        scores = prediction.scores._replace(probabilities=probabilities)
        return prediction._replace(scores=scores, sentence_logits=logits)


def _list_inputs(prediction: Prediction) -> Floats:
    """Return a row for each sentence: 1, logits, scores, whether it was encoded, and features."""
    logits, features = prediction.sentence_logits, prediction.sentence_features
    assert logits is not None and features is not None
    columns = [np.ones(len(logits)), logits.clip(min=_LOWEST_LOGIT), sigmoid(logits)]
    return np.column_stack([*columns, features.any(1), features]).astype(np.float32)
