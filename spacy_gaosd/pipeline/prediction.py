"""From a model's output, the phrase lists and the settings, to a result for each text."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ..backends.base import BaseTagger, Prediction
from ..backends.heads import score_comments
from ..core.batching import Output, map_in_batches
from ..core.decoding import Probabilities, UnitScores, aggregate, choose_types, decode, sharpen
from ..core.offsets import as_range_array
from ..core.phrases import Matches, PhraseLists, with_denied, without_matches
from ..core.pieces import Pieces
from ..core.progress import progress_bar
from ..core.results import OK, Result, ToxicSpan


class Predictor(NamedTuple):
    model: BaseTagger
    phrases: PhraseLists
    settings: Mapping[str, Any]  # The component's cfg, read at each call.

    def with_settings(self, **changes: Any) -> "Predictor":
        return self._replace(settings={**self.settings, **changes})

    def for_each(
        self, texts: Sequence[str], read: Callable[[Prediction], Sequence[Output]], label: str = ""
    ) -> list[Output]:
        """What `read` makes of each text. With a label, there is a progress bar."""
        if not label:
            return map_in_batches(lambda some: read(self.model.infer(some)), texts)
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
        scores, comments = self._scores(prediction)
        decoded = decode(
            joined.text,
            scores,
            settings["threshold"],
            decoder=settings["decoder"],
            breaks=joined.starts,
        )
        ranges = as_range_array(decoded.ranges)
        types = choose_types(prediction.type_logits, prediction.pieces.ranges, ranges)
        starts, ends = (ranges - joined.starts[joined.owners(ranges), None]).T.tolist()
        spans = list(map(ToxicSpan, starts, ends, decoded.scores, types))
        labels, cuts = self.model.settings.comment_labels, joined.cuts(ranges).tolist()
        return [
            Result(
                text,
                OK,
                dict(zip(labels, own, strict=True)),
                own[0] > settings["flag_threshold"],
                spans[first:stop],
            )
            for text, own, (first, stop) in zip(
                joined.texts, comments.tolist(), pairwise(cuts), strict=True
            )
        ]

    def unit_scores(self, prediction: Prediction) -> list[UnitScores]:
        """For each text, the probabilities that the threshold is applied to."""
        joined, (units, probabilities) = prediction.pieces.joined, self._scores(prediction)[0]
        bounds = zip(joined.starts, pairwise(joined.cuts(units)), strict=False)
        return [UnitScores(units[a:b] - start, probabilities[a:b]) for start, (a, b) in bounds]

    def _scores(self, prediction: Prediction) -> tuple[UnitScores, Probabilities]:
        """The comments' scores come after the phrase lists, so that those move them too."""
        pieces, joined, model = prediction.pieces, prediction.pieces.joined, self.model
        matches = self._find_phrases(pieces)
        scores = without_matches(prediction.scores, matches)
        inputs = scores.probabilities, joined.cuts(scores.units), prediction.summaries
        comments = score_comments(model.settings.comment_score, model.head_weights(), *inputs)
        denied = as_range_array(bounds for bounds, is_denied in matches.items() if is_denied)
        comments[joined.owners(denied), 0] = 1

        words = aggregate(scores, pieces.words, self.settings["aggregation"])
        words = sharpen(words, joined.owners(words.units), self.settings["focus"])
        return with_denied(words, matches), comments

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
