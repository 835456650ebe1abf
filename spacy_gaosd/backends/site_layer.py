"""What a site's decisions have taught: a linear shift of each sentence's toxic logit.

The weights below it stay as they were, so the kinds' scores and the speed do too.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import srsly
from numpy.typing import NDArray
from thinc.api import Model, deserialize_attr, serialize_attr

from ..core.decoding import sigmoid
from ..core.offsets import overlap_bounds
from ..core.pieces import Pieces
from ..core.posts import text_hash
from ..core.ragged import owners_of
from .arrays import Floats

if TYPE_CHECKING:
    from .base import Prediction

_LOWEST_LOGIT = -12
# A word of this weight scores a half by itself, so that a site's own terms are marked.
_WEIGHT_OF_A_RUDE_WORD = 3.5
_LEAST_TO_MARK = 1.0


@dataclass(frozen=True)
class SiteLayer:
    weights: Floats = field(default_factory=lambda: np.zeros(0, np.float32))  # Of `list_inputs`.
    words: Mapping[str, float] = field(default_factory=dict)
    # The label of each text that it learnt from, by the text's hash.
    learnt: Mapping[int, bool] = field(default_factory=dict)

    def learnt_label(self, text: str) -> bool | None:
        return self.learnt.get(text_hash(text)) if self.learnt else None

    def plus(self, later: "SiteLayer") -> "SiteLayer":
        words = {word: self.words.get(word, 0) + own for word, own in later.words.items()}
        weights = later.weights + (self.weights if self.weights.size else 0)
        return SiteLayer(weights, {**self.words, **words}, {**self.learnt, **later.learnt})

    def applied_to(self, prediction: "Prediction") -> "Prediction":
        if not self.weights.size or prediction.sentence_logits is None:
            return prediction
        pieces, (units, probabilities) = prediction.pieces, prediction.scores
        words, sentences = list_words(pieces)
        logits = prediction.sentence_logits.copy()
        logits[:, 0] += list_inputs(prediction) @ self.weights
        for sentence, word in dict.fromkeys(zip(sentences.tolist(), words, strict=True)):
            logits[sentence, 0] += self.words.get(word, 0)

        own = np.array([self.words.get(word, 0) for word in words])
        is_rude, probabilities = own >= _LEAST_TO_MARK, probabilities.copy()
        bounds = overlap_bounds(pieces.by_word.wholes[is_rude], units)
        for first, stop, weight in zip(*bounds, own[is_rude], strict=True):
            least = score_word(weight)
            probabilities[first:stop] = probabilities[first:stop].clip(min=least)
        scores = prediction.scores._replace(probabilities=probabilities)
        return prediction._replace(scores=scores, sentence_logits=logits)


def score_word(weight: NDArray) -> NDArray:
    return sigmoid(weight - _WEIGHT_OF_A_RUDE_WORD)


def list_inputs(prediction: "Prediction") -> Floats:
    """For each sentence: 1, its logits, their scores, whether it was encoded, and its features."""
    logits, features = prediction.sentence_logits, prediction.sentence_features
    assert logits is not None and features is not None
    columns = [np.ones(len(logits)), logits.clip(min=_LOWEST_LOGIT), sigmoid(logits)]
    return np.column_stack([*columns, features.any(1), features]).astype(np.float32)


def list_words(pieces: Pieces) -> tuple[list[str], NDArray[np.int64]]:
    """Each word as the model read it, in lower case, and the sentence that it is in."""
    assert pieces.sentences
    wholes, parts, starts = pieces.by_word
    # A reading can be a part of a word, as the reference in "id&#105;ot" is.
    letters = list(pieces.joined.text)
    for own, shift in zip(pieces.readings, pieces.joined.starts.tolist(), strict=False):
        for start, end, word in own:
            letters[start + shift : end + shift] = [word, *[""] * (end - start - 1)]
    words = ["".join(letters[start:end]).lower() for start, end in wholes.tolist()]
    return words, owners_of(pieces.sentences.cuts)[parts[starts]]


@serialize_attr.register(SiteLayer)
def _save(_: SiteLayer, layer: SiteLayer, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps(
        [layer.weights.tolist(), [*layer.words.items()], [*layer.learnt.items()]]
    )


@deserialize_attr.register(SiteLayer)
def _load(_: SiteLayer, data: bytes, name: str, model: Model) -> SiteLayer:
    weights, words, learnt = srsly.msgpack_loads(data)
    return SiteLayer(np.array(weights, np.float32), dict(words), dict(learnt))
