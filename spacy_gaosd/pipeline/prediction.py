"""From a model's output, the phrase lists and the settings, to a result for each text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..backends.base import BaseTagger
from ..backends.predictions import Prediction
from ..backends.site_layer import SiteLayer
from ..core.batching import Output, map_in_batches
from ..core.decoding import UnitScores, aggregate, choose_types, decode, sharpen
from ..core.disguises.plain_text import PlainText
from ..core.offsets import as_range_array, overlap_bounds
from ..core.phrases import Matches, PhraseLists, with_denied, without_matches
from ..core.pieces import Pieces
from ..core.progress import progress_bar
from ..core.ragged import owners_of
from ..core.results import OK, Result, Sentence, ToxicSpan
from ..core.sentences import place_sentences
from .blame import with_blame, with_rude_words
from .marks import scaled_to_sentences
from .second_readings import with_second_readings
from .verdicts import Verdict, judge_by_sentence, judge_by_words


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
        words, type_logits, comments, is_flagged, *_ = verdict = self._judge(prediction)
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
            Result(text, OK, dict(zip(labels, own, strict=True)), flag, spans[a:b], "", sentences)
            for text, own, flag, (a, b), sentences in zip(
                joined.texts,
                comments.tolist(),
                is_flagged.tolist(),
                pairwise(cuts),
                _list_sentences(prediction.pieces, verdict),
                strict=True,
            )
        ]

    def unit_scores(self, prediction: Prediction) -> list[UnitScores]:
        """For each text, the probabilities that a threshold is applied to, whichever that is."""
        joined = prediction.pieces.joined
        units, probabilities = self.with_settings(threshold=1.0)._judge(prediction).units
        bounds = zip(joined.starts, pairwise(joined.cuts(units)), strict=False)
        return [UnitScores(units[a:b] - start, probabilities[a:b]) for start, (a, b) in bounds]

    def _infer(self, texts: Sequence[str]) -> Prediction:
        model = self.model
        plain: list[PlainText] = list(map(model.read, texts))
        if model.settings.reads_sentences and not self.phrases.is_empty:
            # Its scores come from all that it reads, so it must not read an allowed phrase.
            plain = list(map(self.phrases.without_allowed, plain))
        prediction = model.predict_pieces(model.split_plain(plain))
        prediction = model.linear_layer.applied_to(model.language_layer.applied_to(prediction))
        return self.apply_site_layer(prediction)

    def apply_site_layer(self, prediction: Prediction) -> Prediction:
        labels, flag = self.model.settings.comment_labels, self.settings["flag_threshold"]
        return self.site_layer.applied_to(prediction, labels, flag)

    def _judge(self, prediction: Prediction) -> Verdict:
        """The comments' scores come after the phrase lists, so that those move them too."""
        pieces, joined, settings = prediction.pieces, prediction.pieces.joined, self.settings
        matches = self._find_phrases(pieces)
        prediction = prediction._replace(scores=without_matches(prediction.scores, matches))
        judge = judge_by_sentence if pieces.sentences else judge_by_words
        verdict = judge(self.model, prediction, settings)

        words = aggregate(verdict.units, pieces.words, settings["aggregation"])
        focused = sharpen(words, joined.owners(words.units), settings["focus"])
        if self.model.settings.has_smooth_max:
            focused = scaled_to_sentences(focused, pieces, verdict, settings["threshold"])
        elif culprits := verdict.culprits:
            focused = with_blame(joined.text, focused, words, culprits, settings["threshold"])
            focused = with_rude_words(joined, focused, words, verdict, self.model)

        denied = as_range_array(bounds for bounds, is_denied in matches.items() if is_denied)
        texts = joined.owners(denied)
        sentences = texts
        if pieces.sentences:
            first_pieces = overlap_bounds(denied, pieces.ranges)[0]
            sentences = np.searchsorted(pieces.sentences.cuts, first_pieces, side="right") - 1
            # A denied mention has no pieces, and must not be put in the next text.
            sentences = sentences.clip(max=pieces.sentences.by_text[texts + 1] - 1)
        verdict.comments[texts, 0] = verdict.sentence_scores[sentences] = 1
        verdict.is_flagged[texts] |= settings["flag_threshold"] < 1
        verdict.sentence_flags[sentences] |= settings["flag_threshold"] < 1
        return verdict._replace(units=with_denied(focused, matches))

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


def _list_sentences(pieces: Pieces, verdict: Verdict) -> Iterator[list[Sentence]]:
    """For each text. To a model that does not read sentences, the whole text is one."""
    texts, _, starts = pieces.joined
    cuts = pieces.for_encoder.cuts
    by_text = pieces.sentences.by_text if pieces.sentences else np.arange(len(cuts))
    # An empty sentence is its text's only one, so its edges are not used.
    ranges = np.vstack([pieces.ranges, [0, 0]])
    edges = np.column_stack([ranges[cuts[:-1], 0], ranges[cuts[1:] - 1, 1]])
    edges = (edges - starts[owners_of(by_text), None]).tolist()
    scores, flags = verdict.sentence_scores.tolist(), verdict.sentence_flags.tolist()
    for text, (first, stop) in zip(texts, pairwise(by_text.tolist()), strict=True):
        placed = enumerate(place_sentences(text, edges[first:stop]), first)
        yield [
            Sentence(start, end, scores[i], flags[i]) for i, (start, end) in placed if start < end
        ]
