"""From a model's output, the phrase lists and the settings, to a result for each text."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.arrays import Floats
from ..backends.base import BaseTagger, Prediction
from ..backends.site_layer import SiteLayer
from ..core.batching import Output, map_in_batches
from ..core.decoding import Probabilities, UnitScores, aggregate, choose_types, decode, sharpen
from ..core.disguises.plain_text import PlainText
from ..core.offsets import as_range_array, overlap_bounds
from ..core.phrases import Matches, PhraseLists, with_denied, without_matches
from ..core.pieces import Pieces
from ..core.progress import progress_bar
from ..core.ragged import owners_of
from ..core.results import OK, Result, ToxicSpan
from .blame import with_blame, with_rude_words
from .second_readings import with_second_readings
from .verdicts import judge_by_sentence, judge_by_words


class _Scores(NamedTuple):
    words: UnitScores
    type_logits: Floats  # (pieces, types)
    comments: Probabilities  # (texts, labels)
    is_flagged: NDArray[np.bool_]


class Predictor(NamedTuple):
    model: BaseTagger
    phrases: PhraseLists
    settings: Mapping[str, Any]  # The component's cfg, read at each call.
    site_layer: SiteLayer

    def with_settings(self, **changes: Any) -> "Predictor":
        return self._replace(settings={**self.settings, **changes})

    def analyze(self, texts: Sequence[str], label: str = "") -> list[Result]:
        score = partial(self.for_each, read=self.results)
        results = score(texts, label=label)
        if not self.model.settings.reads_sentences:
            return results
        return with_second_readings(results, score, self.model.attrs["lexicon"])

    def for_each(
        self, texts: Sequence[str], read: Callable[[Prediction], Sequence[Output]], label: str = ""
    ) -> list[Output]:
        """What `read` makes of each text. With a label, there is a progress bar."""
        if not label:
            return map_in_batches(lambda some: read(self._infer(some)), texts)
        with progress_bar(label, len(texts), "posts") as bar:

            def read_and_count(prediction: Prediction) -> Sequence[Output]:
                bar.update(len(prediction.summaries))
                return read(prediction)

            return self.for_each(texts, read_and_count)

    def read_each(self, texts: Sequence[str], label: str, *readers: Callable) -> list[tuple]:
        """For each reader, what it makes of the texts, from one pass of the model."""
        rows = self.for_each(
            texts, lambda some: list(zip(*(read(some) for read in readers), strict=True)), label
        )
        return list(zip(*rows, strict=True))

    def results(self, prediction: Prediction) -> list[Result]:
        joined, settings = prediction.pieces.joined, self.settings
        words, type_logits, comments, is_flagged = self._scores(prediction)
        decoded = decode(
            joined.text,
            words,
            settings["threshold"],
            decoder=settings["decoder"],
            breaks=joined.starts,
        )
        ranges = as_range_array(decoded.ranges)
        types = choose_types(type_logits, prediction.pieces.ranges, ranges)
        starts, ends = (ranges - joined.starts[joined.owners(ranges), None]).T.tolist()
        spans = list(map(ToxicSpan, starts, ends, decoded.scores, types))
        labels, cuts = self.model.settings.comment_labels, joined.cuts(ranges).tolist()
        return [
            Result(text, OK, dict(zip(labels, own, strict=True)), flag, spans[first:stop])
            for text, own, flag, (first, stop) in zip(
                joined.texts, comments.tolist(), is_flagged.tolist(), pairwise(cuts), strict=True
            )
        ]

    def unit_scores(self, prediction: Prediction) -> list[UnitScores]:
        """For each text, the probabilities that a threshold is applied to, whichever that is."""
        joined = prediction.pieces.joined
        units, probabilities = self.with_settings(threshold=1.0)._scores(prediction).words
        bounds = zip(joined.starts, pairwise(joined.cuts(units)), strict=False)
        return [UnitScores(units[a:b] - start, probabilities[a:b]) for start, (a, b) in bounds]

    def _infer(self, texts: Sequence[str]) -> Prediction:
        model = self.model
        plain: list[PlainText] = list(map(model.read, texts))
        if model.settings.reads_sentences and not self.phrases.is_empty:
            # Its scores come from all that it reads, so it must not read an allowed phrase.
            plain = list(map(self.phrases.without_allowed, plain))
        prediction = model.predict_pieces(model.split_plain(plain))
        return self.site_layer.applied_to(model.language_layer.applied_to(prediction))

    def _scores(self, prediction: Prediction) -> _Scores:
        """The comments' scores come after the phrase lists, so that those move them too."""
        pieces, joined, settings = prediction.pieces, prediction.pieces.joined, self.settings
        matches = self._find_phrases(pieces)
        prediction = prediction._replace(scores=without_matches(prediction.scores, matches))
        judge = judge_by_sentence if pieces.sentences else judge_by_words
        verdict = judge(self.model, prediction, settings)

        words = aggregate(verdict.units, pieces.words, settings["aggregation"])
        cuts = pieces.for_encoder.cuts
        read_together = owners_of(cuts)[overlap_bounds(words.units, pieces.ranges)[0]]
        focused = sharpen(words, read_together, settings["focus"])
        focused = with_blame(joined.text, focused, words, verdict.culprits, settings["threshold"])
        if verdict.culprits:
            is_flagged = verdict.is_flagged[joined.owners(words.units)]
            focused = with_rude_words(joined.text, focused, words, is_flagged, self.model)

        denied = as_range_array(bounds for bounds, is_denied in matches.items() if is_denied)
        verdict.comments[joined.owners(denied), 0] = 1
        verdict.is_flagged[joined.owners(denied)] |= settings["flag_threshold"] < 1
        return _Scores(with_denied(focused, matches), *verdict[1:4])

    def _find_phrases(self, pieces: Pieces) -> Matches:
        if self.phrases.is_empty:
            return {}
        texts, _, starts = pieces.joined
        readings = pieces.readings or [[] for _ in texts]
        return {
            (start + shift, end + shift): is_denied
            for text, own, shift in zip(texts, readings, starts.tolist(), strict=False)
            for (start, end), is_denied in self.phrases.find(text, own).items()
        }
