"""Texts after one pass of the encoder, which any number of site layers can then score."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import compress, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ...backends.arrays import Floats
from ...backends.base import BaseTagger
from ...backends.predictions import Prediction, list_words
from ...backends.site_layer import (
    LONGEST_TERM,
    SiteLayer,
    find_terms,
    hash_pairs,
    is_severe,
    list_phrase_starts,
)
from ...core.decoding import sigmoid
from ...core.offsets import Range, RangeArray, as_range_array, overlap_bounds, overlapping_range
from ...core.posts import text_hash
from ...core.results import Result
from ...pipeline.prediction import Predictor
from .lessons import Example, Lesson

Output = TypeVar("Output")


class _Reading(NamedTuple):
    """A comment as the pipeline reads it without a site layer."""

    words: list[str]
    places: RangeArray  # Of those words.
    cuts: list[int]  # Between its sentences' words.
    logits: Floats  # (sentences, labels). It has no columns if the pipeline reads no sentences.
    spans: list[Range]

    def terms_at(self, ranges: Sequence[Range]) -> list[str]:
        """Return the words of each short range, joined as one term.

        Long ranges are left out, as a marked sentence says little about each word in it.
        """
        bounds = zip(*overlap_bounds(as_range_array(ranges), self.places), strict=True)
        return [" ".join(self.words[a:b]) for a, b in bounds if 0 < b - a <= LONGEST_TERM]

    def words_in(self, ranges: Sequence[Range]) -> np.ndarray:
        return overlapping_range(self.places, ranges) >= 0


class EncodedTexts:
    """The encoder's output for some texts, kept so that each site layer can reuse it."""

    def __init__(self, predictor: Predictor, texts: Sequence[str], label: str) -> None:
        self._predictor = replace(predictor, site_layer=SiteLayer())
        self._batches: list[Prediction] = []

        def keep(batch: Prediction) -> list[tuple[int, int]]:
            self._batches.append(batch._replace(sentence_features=None))
            return [(len(self._batches) - 1, place) for place in range(len(batch.summaries))]

        self._places = self._predictor.for_each(texts, keep, label)

    def results(self, layer: SiteLayer) -> list[Result]:
        """Return each text's result with this site layer applied."""
        predictor = replace(self._predictor, site_layer=layer)
        return self._read(lambda batch: predictor.results(predictor.apply_site_layer(batch)))

    def lessons(self, examples: Sequence[Example], earlier_terms: Collection[str]) -> list[Lesson]:
        """Make a lesson from each example. The examples must match the texts, in order."""
        pairs = [*zip(examples, self._read(self._list_readings), strict=True)]
        terms = {v for one, own in pairs for v in own.terms_at(one.ranges or [])} | {*earlier_terms}
        starts, model = list_phrase_starts(terms), self._predictor.model

        def list_terms(words: Sequence[str]) -> list[str]:
            found = find_terms(words, starts)
            return sorted({term for term, places in found if len(places) == 1 or term in terms})

        return [_make_lesson(*pair, list_terms, model) for pair in pairs]

    def _read(self, read: Callable[[Prediction], Sequence[Output]]) -> list[Output]:
        outputs = list(map(read, self._batches))
        return [outputs[batch][place] for batch, place in self._places]

    def _list_readings(self, batch: Prediction) -> list[_Reading]:
        pieces, results = batch.pieces, self._predictor.results(batch)
        words, owners = list_words(pieces)
        cuts = np.searchsorted(owners, np.arange(len(pieces.for_encoder.cuts)))
        by_text = pieces.sentences.by_text if pieces.sentences else np.arange(len(cuts))
        logits = batch.sentence_logits
        logits = np.zeros((len(results), 0), np.float32) if logits is None else logits
        return [
            _Reading(
                words[cuts[a] : cuts[b]],
                pieces.by_word.wholes[cuts[a] : cuts[b]] - shift,
                (cuts[a : b + 1] - cuts[a]).tolist(),
                logits[a:b],
                result.ranges,
            )
            for result, shift, (a, b) in zip(
                results, pieces.joined.starts, pairwise(by_text), strict=False
            )
        ]


def _make_lesson(
    example: Example,
    reading: _Reading,
    list_terms: Callable[[Sequence[str]], list[str]],
    model: BaseTagger,
) -> Lesson:
    ranges, bounds = example.ranges, [*pairwise(reading.cuts)]
    is_marked, was_marked = reading.words_in(ranges or []), reading.words_in(reading.spans)
    sentences = [reading.words[first:stop] for first, stop in bounds]
    # Where a moderator marked words, the other sentences are not to blame.
    is_suspect = [bool(is_marked[a:b].any() or not is_marked.any()) for a, b in bounds]
    # The pipeline may mark a word for its context alone, as in "you are a ...", and not know it.
    is_known = was_marked & np.fromiter(map(model.attrs["lexicon"].is_rude, reading.words), bool)
    missed = [one for one in ranges or [] if not is_known[reading.words_in([one])].all()]
    is_cleared = was_marked & ~is_marked & (ranges is not None)
    is_kept = example.is_toxic is False and bool(reading.logits.size)
    labels = model.settings.comment_labels
    severe = compress(sentences, is_severe(sigmoid(reading.logits), labels)) if is_kept else []
    spans = reading.spans if ranges is None and example.is_toxic else ranges or []
    return Lesson(
        text_hash(example.text),
        example.is_toxic,
        example.time,
        logits=reading.logits[is_suspect].tolist(),
        terms=list(map(list_terms, compress(sentences, is_suspect))),
        marked=sorted({*reading.terms_at(spans), *compress(reading.words, is_marked & was_marked)}),
        added=sorted(set(reading.terms_at(missed))),
        cleared=sorted(set(compress(reading.words, is_cleared))),
        kept_pairs=sorted({pair for words in severe for pair in hash_pairs(words)}),
    )
