"""From the model's output for a batch to a verdict on each text."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from ..batching import batch_by_length
from ..decoding import UnitScores, aggregate, decode, sharpen
from ..models.pieces import Pieces
from ..models.span_types import choose_types
from ..models.tagger import Tagged, TaggerModel
from ..offsets import as_range_array
from ..phrases import Matches, PhraseLists, with_denied, without_matches
from ..verdicts import Verdict

# Enough to spread the cost of each call, and few enough that the features stay small.
CHARACTERS_AT_ONCE = 60_000

Result = TypeVar("Result")


class Judge:
    """`settings` is the component's cfg, read at each call."""

    def __init__(
        self, model: TaggerModel, phrases: PhraseLists, settings: Mapping[str, Any]
    ) -> None:
        self._model = model
        self._phrases = phrases
        self._settings = settings

    def with_settings(self, **changes: Any) -> "Judge":
        return Judge(self._model, self._phrases, {**self._settings, **changes})

    def for_each(
        self, texts: Sequence[str], read: Callable[[Tagged], Sequence[Result]]
    ) -> list[Result]:
        """Tag texts of similar length together, and return what `read` makes of each, in order."""
        results: dict[int, Result] = {}
        for group in batch_by_length([len(text) + 1 for text in texts], CHARACTERS_AT_ONCE):
            tagged = self._model.predict([texts[index] for index in group])
            results.update(zip(group, read(tagged), strict=True))
        return [results[index] for index in range(len(texts))]

    def verdicts(self, tagged: Tagged) -> list[Verdict]:
        joined, threshold = tagged.pieces.joined, self._settings["threshold"]
        scores, comment_scores = self._scores(tagged)
        decoder = self._settings["decoder"]
        decoded = decode(joined.text, scores, threshold, decoder=decoder, breaks=joined.starts)
        ranges = as_range_array(decoded.ranges)
        types = choose_types(tagged.logits.types, tagged.pieces.ranges, ranges)
        starts, ends = (ranges - joined.starts[joined.owners(ranges), None]).T.tolist()
        own_ranges, cuts = list(zip(starts, ends, strict=True)), joined.cuts(ranges).tolist()
        flag_threshold = self._settings["flag_threshold"]
        return [
            Verdict(score, score > flag_threshold, own_ranges[a:b], decoded.scores[a:b], types[a:b])
            for score, (a, b) in zip(comment_scores.tolist(), pairwise(cuts), strict=True)
        ]

    def unit_scores(self, tagged: Tagged) -> list[UnitScores]:
        """For each text, the probabilities that the threshold is applied to."""
        joined, (units, probabilities) = tagged.pieces.joined, self._scores(tagged)[0]
        return [
            UnitScores(units[first:stop] - start, probabilities[first:stop])
            for start, (first, stop) in zip(
                joined.starts, pairwise(joined.cuts(units)), strict=False
            )
        ]

    def _scores(self, tagged: Tagged) -> tuple[UnitScores, NDArray[np.float64]]:
        """The comments' scores come after the phrase lists, so that those move them too."""
        pieces, joined = tagged.pieces, tagged.pieces.joined
        matches = self._find_phrases(pieces)
        scores, logits = (
            without_matches(self._model.unit_scores(tagged), matches),
            tagged.logits.comments,
        )
        if matches:
            with torch.no_grad():
                probabilities = torch.as_tensor(scores.probabilities).to(logits)
                cuts = joined.cuts(scores.units)
                logits = self._model.comment_score(probabilities, cuts, tagged.summaries)
        comment_scores = logits.cpu().double().sigmoid().numpy()
        denied = as_range_array(bounds for bounds, is_denied in matches.items() if is_denied)
        comment_scores[joined.owners(denied)] = 1

        words = aggregate(scores, pieces.words, self._settings["aggregation"])
        words = sharpen(words, joined.owners(words.units), self._settings["focus"])
        return with_denied(words, matches), comment_scores

    def _find_phrases(self, pieces: Pieces) -> Matches:
        if self._phrases.is_empty:
            return {}
        texts, _, starts = pieces.joined
        readings = pieces.readings or [[] for _ in texts]
        return {
            (start + shift, end + shift): is_denied
            for text, own, shift in zip(texts, readings, starts.tolist(), strict=False)
            for (start, end), is_denied in self._phrases.find(text, own).items()
        }
