"""A tagger that scores without torch. For training, the component swaps it for a `TorchTagger`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..core.decoding import sigmoid
from ..core.pieces import Pieces
from ..core.ragged import RaggedText, owners_of, to_cuts
from .arrays import Arrays, Floats
from .base import BaseTagger, Cached, TaggerSettings
from .heads import NumpyHead, pool_sentences, score_sentences
from .int8 import Int8Encoder
from .ngrams import NgramEncoder
from .predictions import Prediction
from .screen import Screen


class NumpyTagger(BaseTagger):
    def __init__(
        self, encoder: NgramEncoder | Int8Encoder, head: NumpyHead, settings: TaggerSettings
    ) -> None:
        self.head, self._weights, self._screen = head, Arrays(), Cached[Screen]()
        super().__init__(_forward, encoder, self._weights, settings)

    def split_joined(self, joined: RaggedText) -> Pieces:
        pieces, saved = super().split_joined(joined), self.attrs.get("screen")
        if not (pieces.sentences and saved and self.settings.clear_below):
            return pieces
        screen = self._screen.get(saved, lambda: Screen.from_bytes(saved))
        return replace(pieces, screen_logits=screen(pieces, pieces.sentences))

    def predict_pieces(self, pieces: Pieces) -> Prediction:
        if pieces.screen_logits is not None:
            return self._predict_screened(pieces, pieces.screen_logits)
        return self._read_off(pieces, *self.encoder.encode(pieces.for_encoder))

    def head_weights(self) -> Mapping[str, Floats]:
        return self._weights.by_name

    def _predict_screened(self, pieces: Pieces, guesses: Floats) -> Prediction:
        """Encode only the sentences that the screen does not clear.

        A cleared sentence gets the screen's scores, and no toxic word.
        """
        cuts = pieces.for_encoder.cuts
        is_read = sigmoid(guesses).max(1) >= self.settings.clear_below
        # The encoder needs a sentence, if only an empty one.
        sizes = [*np.diff(cuts)[is_read]] or [0]
        is_encoded = is_read[owners_of(cuts)]
        own, _ = self.encoder.encode(
            replace(pieces, ids=pieces.ids[is_encoded], cuts=to_cuts(sizes))
        )
        features = np.zeros((len(is_encoded), own.shape[1]), np.float32)
        features[is_encoded] = own

        found = self._read_off(pieces, features, np.zeros((len(guesses), 0), np.float32))
        units, probabilities = found.scores
        probabilities *= is_read[pieces.sentences_of(units)]
        assert found.sentence_logits is not None
        found.sentence_logits[~is_read] = guesses[~is_read]
        return found

    def _read_off(self, pieces: Pieces, features: Floats, summaries: Floats) -> Prediction:
        """Run the heads on the encoder's output."""
        scores = self.head(self._weights, features, pieces)
        types = self._weights.linear("types", features)
        if not (sentences := pieces.sentences):
            return Prediction(pieces, scores, types, summaries)
        pooled = None if self.settings.has_smooth_max else pool_sentences(features, sentences.cuts)
        logits = score_sentences(self._weights, features, sentences.cuts)
        return Prediction(pieces, scores, types, summaries[sentences.by_text[:-1]], logits, pooled)


def _forward(model: NumpyTagger, texts: Sequence[str], is_train: bool) -> tuple[Prediction, None]:
    return model.infer(texts), None
