"""What a multilingual pipeline does to each sentence's toxic logit: a vote, then a calibration."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import srsly
from thinc.api import Model, deserialize_attr, serialize_attr

from ..core.languages import guess_languages, without_region
from ..core.pieces import Pieces
from .ngram_vote import NgramVote, to_line
from .site_layer import list_words

if TYPE_CHECKING:
    from .base import Prediction

_AS_IT_IS = (1.0, 0.0)


@dataclass(frozen=True)
class LanguageLayer:
    vote: NgramVote | None = None
    # Of the encoder's logit and of the vote's.
    shares: tuple[float, float] = (1.0, 0.0)
    # Each language's slope and shift.
    calibration: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def applied_to(self, prediction: "Prediction") -> "Prediction":
        if self.vote is None or prediction.sentence_logits is None:
            return prediction
        logits, lines = prediction.sentence_logits.copy(), list_lines(prediction.pieces)
        blended = self.shares[0] * logits[:, 0] + self.shares[1] * self.vote(lines)
        slopes, shifts = np.array(list(map(self._calibrate, _list_texts(prediction.pieces)))).T
        has_words = [not line.isspace() for line in lines]
        logits[:, 0] = np.where(has_words, slopes * blended + shifts, logits[:, 0])
        return prediction._replace(sentence_logits=logits)

    def _calibrate(self, sentence: str) -> tuple[float, float]:
        """By the sentence and not the comment, so that no other sentence can lower its score."""
        codes = guess_languages(sentence)
        return self.calibration.get(without_region(codes[0]), _AS_IT_IS) if codes else _AS_IT_IS


def list_lines(pieces: Pieces) -> list[str]:
    """Each sentence, as the vote reads it."""
    assert pieces.sentences
    words, sentences = list_words(pieces)
    cuts = np.searchsorted(sentences, np.arange(len(pieces.sentences.cuts)))
    return [to_line(words[first:stop]) for first, stop in pairwise(cuts.tolist())]


def _list_texts(pieces: Pieces) -> list[str]:
    assert pieces.sentences
    text, ranges = pieces.joined.text, pieces.ranges
    return [
        text[ranges[first, 0] : ranges[stop - 1, 1]] if first < stop else ""
        for first, stop in pairwise(pieces.sentences.cuts.tolist())
    ]


@serialize_attr.register(LanguageLayer)
def _save(_: LanguageLayer, layer: LanguageLayer, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps([layer.vote, layer.shares, dict(layer.calibration)])


@deserialize_attr.register(LanguageLayer)
def _load(_: LanguageLayer, data: bytes, name: str, model: Model) -> LanguageLayer:
    vote, shares, calibration = srsly.msgpack_loads(data)
    return LanguageLayer(vote and NgramVote(*vote), shares, calibration)
