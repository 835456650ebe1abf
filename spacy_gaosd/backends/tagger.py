"""A tagger that scores without torch. To learn, the component swaps it for its torch twin."""

from collections.abc import Mapping, Sequence

from ..core.pieces import Pieces
from .arrays import Arrays, Floats
from .base import BaseTagger, Prediction, TaggerSettings
from .heads import NumpyHead
from .int8 import Int8Encoder
from .ngrams import NgramEncoder


class NumpyTagger(BaseTagger):
    def __init__(
        self, encoder: NgramEncoder | Int8Encoder, head: NumpyHead, settings: TaggerSettings
    ) -> None:
        self.head, self._weights = head, Arrays()
        super().__init__(_forward, encoder, self._weights, settings)

    def predict_pieces(self, pieces: Pieces) -> Prediction:
        features, summaries = self.encoder.encode(pieces)
        scores = self.head(self._weights, features, pieces)
        return Prediction(pieces, scores, self._weights.linear("types", features), summaries)

    def head_weights(self) -> Mapping[str, Floats]:
        return self._weights.by_name


def _forward(model: NumpyTagger, texts: Sequence[str], is_train: bool) -> tuple[Prediction, None]:
    return model.infer(texts), None
