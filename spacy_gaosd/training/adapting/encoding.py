"""Texts after one pass of the encoder, which any number of site layers can then score."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ...backends.arrays import Floats
from ...backends.base import Prediction
from ...backends.site_layer import SiteLayer, list_inputs, list_words
from ...core.offsets import Range, RangeArray
from ...core.results import Result
from ...pipeline.prediction import Predictor

Output = TypeVar("Output")


class Comment(NamedTuple):
    """What a site layer reads, sentence by sentence."""

    inputs: Floats
    logits: Floats  # With the shift of the layer that the pipeline already has.
    words: list[list[str]]
    places: list[RangeArray]  # Of those words.
    spans: list[Range]  # That the pipeline already finds.


class EncodedTexts:
    def __init__(self, predictor: Predictor, texts: Sequence[str], label: str) -> None:
        self._predictor = predictor
        self._batches: list[Prediction] = []

        def keep(batch: Prediction) -> list[tuple[int, int]]:
            self._batches.append(batch)
            return [(len(self._batches) - 1, place) for place in range(len(batch.summaries))]

        self._places = predictor._replace(site_layer=SiteLayer()).for_each(texts, keep, label)

    def results(self, predictor: Predictor) -> list[Result]:
        """The predictor must have the same weights, but for its site layer."""
        return self._read(lambda batch: predictor.results(predictor.site_layer.applied_to(batch)))

    def comments(self) -> list[Comment]:
        return self._read(self._by_sentence)

    def _read(self, read: Callable[[Prediction], Sequence[Output]]) -> list[Output]:
        outputs = list(map(read, self._batches))
        return [outputs[batch][place] for batch, place in self._places]

    def _by_sentence(self, batch: Prediction) -> list[Comment]:
        pieces, inputs = batch.pieces, list_inputs(batch)
        shifted = self._predictor.site_layer.applied_to(batch)
        logits, results = shifted.sentence_logits, self._predictor.results(shifted)
        assert pieces.sentences and logits is not None
        words, sentences = list_words(pieces)
        shifts = pieces.joined.starts[pieces.sentences.owners[sentences], None]
        cuts = [*pairwise(np.searchsorted(sentences, np.arange(len(inputs) + 1)))]
        own_words = [words[a:b] for a, b in cuts]
        places = [pieces.by_word.wholes[a:b] - shifts[a:b] for a, b in cuts]
        return [
            Comment(inputs[a:b], logits[a:b, 0], own_words[a:b], places[a:b], result.ranges)
            for result, (a, b) in zip(results, pairwise(pieces.sentences.by_text), strict=True)
        ]
