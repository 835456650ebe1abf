"""The path from a text to its `Result`.

1. `run_model` undoes the text's disguises, encodes each sentence, and runs the heads.
2. `apply_site_layer` adds what `gaosd adapt` has learnt, if anything.
3. `score` applies the site's rules for the kinds, and flags sentences.
4. `mark` makes the words' scores agree with those flags.
5. `results` applies the lists of phrases, and joins the marked words into spans.

Each step works on a whole batch, whose texts are joined into one string.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..backends.arrays import Floats
from ..backends.base import BaseTagger
from ..backends.predictions import Prediction
from ..backends.site_layer import SiteLayer
from ..core.batching import Output, map_in_batches
from ..core.decoding import (
    Probabilities,
    UnitScores,
    aggregate,
    choose_types,
    decode,
    join_contractions,
    sharpen,
    sigmoid,
)
from ..core.offsets import as_range_array, overlap_bounds
from ..core.phrases import Matches, PhraseLists, with_denied, without_matches
from ..core.pieces import Pieces
from ..core.progress import progress_bar
from ..core.ragged import owners_of
from ..core.results import OK, Result, Sentence, ToxicSpan
from ..core.sentences import place_sentences
from .kinds import margins_over_flag, without_kinds
from .second_readings import with_second_readings

# The logit of a type that must never be chosen.
NEVER = -1e4
# A flagged sentence's likeliest word scores at least this, which leaves room for others above the
# threshold. Alone, that word may be just the "you" of a threat.
_LEAST_IF_FLAGGED = 0.75
_SWEARS_FROM = 0.5


class Verdict(NamedTuple):
    """A batch's scores and flags, once the site's rules have been applied."""

    units: UnitScores
    type_logits: Floats  # (pieces, types)
    comments: Probabilities  # (texts, labels)
    is_flagged: NDArray[np.bool_]
    # The toxic score and the flag of each sentence.
    sentence_scores: Probabilities
    sentence_flags: NDArray[np.bool_]
    # The sentences that must have a span.
    needs_span: NDArray[np.bool_]


@dataclass(frozen=True)
class Predictor:
    """The steps from texts to results, for one model and its settings."""

    model: BaseTagger
    phrases: PhraseLists
    settings: Mapping[str, Any]  # The component's cfg, read at each call.
    site_layer: SiteLayer

    def analyze(self, texts: Sequence[str], label: str = "") -> list[Result]:
        """Return each text's result. With a label, show a progress bar."""
        score = partial(self.for_each, read=self.results)
        results = score(texts, label=label)
        if not self.model.settings.reads_sentences:
            return results
        return with_second_readings(results, score, self.model.attrs["lexicon"])

    def run_model(self, texts: Sequence[str]) -> Prediction:
        """Undo the texts' disguises, and return the model's raw output."""
        plain = list(map(self.model.read, texts))
        if self.model.settings.reads_sentences and not self.phrases.is_empty:
            # A sentence's score depends on all its words, so allowed phrases are hidden.
            plain = list(map(self.phrases.without_allowed, plain))
        return self.model.predict_pieces(self.model.split_plain(plain))

    def apply_site_layer(self, prediction: Prediction) -> Prediction:
        labels, flag = self.model.settings.comment_labels, self.settings["flag_threshold"]
        return self.site_layer.applied_to(prediction, labels, flag)

    def score(self, prediction: Prediction) -> Verdict:
        """Score and flag each sentence, under the site's rules for the kinds.

        A text gets each label's highest score among its sentences, so harmless ones cannot dilute
        it.
        """
        pieces, units, type_logits, _, logits, _ = prediction
        assert pieces.sentences and logits is not None
        cuts, by_text = pieces.sentences
        labels, ignored = self.model.settings.comment_labels, self.settings["ignore"]

        scores = sigmoid(logits)
        flags = (margins_over_flag(scores, labels, self.settings) > 0) & (np.diff(cuts) > 0)
        scores[:, 0] = without_kinds(scores, labels, ignored)
        if ignored:
            is_ignored = np.isin(self.model.settings.span_types, ignored)
            first_pieces, _ = overlap_bounds(units.units, pieces.ranges)
            is_kept = ~is_ignored[type_logits[first_pieces].argmax(1)]
            units = units._replace(probabilities=units.probabilities * is_kept)
            type_logits = np.where(is_ignored, 2 * NEVER, type_logits)

        comments = np.maximum.reduceat(scores, by_text[:-1])
        is_flagged = np.logical_or.reduceat(flags, by_text[:-1])
        # Swearing may not be enough for a flag, but a flagged comment's mask must hide it.
        is_swearing = [label == "profanity" and label not in ignored for label in labels]
        swears = (scores[:, is_swearing] > _SWEARS_FROM).any(1) & is_flagged[owners_of(by_text)]
        return Verdict(
            units, type_logits, comments, is_flagged, scores[:, 0], flags, flags | swears
        )

    def mark(self, words: UnitScores, pieces: Pieces, verdict: Verdict) -> UnitScores:
        """Scale up the words of a sentence that needs a span, so that its likeliest is marked."""
        own = join_contractions(pieces.joined.text, self.focus(words, pieces)).probabilities
        owners = pieces.sentences_of(words.units)
        highest = np.full(len(verdict.sentence_scores), np.finfo(float).tiny)
        np.maximum.at(highest, owners, own)
        scores, highest = verdict.sentence_scores[owners], highest[owners]
        raised = own / highest * np.maximum(scores, highest).clip(min=_LEAST_IF_FLAGGED)
        raised = np.maximum(raised, self.settings["threshold"] * (own == highest))
        return UnitScores(words.units, np.where(verdict.needs_span[owners], raised, own))

    def focus(self, words: UnitScores, pieces: Pieces) -> UnitScores:
        """Lower the scores of words that are mild beside their text's worst. See `sharpen`."""
        return sharpen(words, pieces.joined.owners(words.units), self.settings["focus"])

    def results(self, prediction: Prediction) -> list[Result]:
        """Turn a batch's prediction into one `Result` for each text."""
        joined, settings = prediction.pieces.joined, self.settings
        words, type_logits, comments, is_flagged, *_ = verdict = self._decide(prediction)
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

    def _decide(self, prediction: Prediction) -> Verdict:
        """Score and mark, with each allowed phrase left out and each denied one made certain."""
        pieces, settings = prediction.pieces, self.settings
        matches = self._find_phrases(pieces)
        # A denied word stays for now. Without it, its sentence's next likeliest word is marked.
        allowed = {bounds: False for bounds, is_denied in matches.items() if not is_denied}
        verdict = self.score(
            prediction._replace(scores=without_matches(prediction.scores, allowed))
        )
        words = aggregate(verdict.units, pieces.words, settings["aggregation"])
        words = self.mark(words, pieces, verdict)

        denied = as_range_array(bounds for bounds, is_denied in matches.items() if is_denied)
        sentences = texts = pieces.joined.owners(denied)
        if pieces.sentences:
            first_pieces = overlap_bounds(denied, pieces.ranges)[0]
            sentences = np.searchsorted(pieces.sentences.cuts, first_pieces, side="right") - 1
            # A denied mention has no pieces, and must not be put in the next text.
            sentences = sentences.clip(max=pieces.sentences.by_text[texts + 1] - 1)
        verdict.comments[texts, 0] = verdict.sentence_scores[sentences] = 1
        verdict.is_flagged[texts] |= settings["flag_threshold"] < 1
        verdict.sentence_flags[sentences] |= settings["flag_threshold"] < 1
        return verdict._replace(units=with_denied(words, matches))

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

    def for_each(
        self, texts: Sequence[str], read: Callable[[Prediction], Sequence[Output]], label: str = ""
    ) -> list[Output]:
        """Run the model and site layer in batches, and return `read`'s output for each text."""
        if not label:
            return map_in_batches(
                lambda some: read(self.apply_site_layer(self.run_model(some))), texts
            )
        with progress_bar(label, len(texts), "posts") as bar:

            def read_and_count(prediction: Prediction) -> Sequence[Output]:
                bar.update(len(prediction.summaries))
                return read(prediction)

            return self.for_each(texts, read_and_count)

    def read_each(self, texts: Sequence[str], label: str, *readers: Callable) -> list[tuple]:
        """Return `for_each`'s output for each of several readers, from one pass of the model."""
        rows = self.for_each(
            texts, lambda some: list(zip(*(read(some) for read in readers), strict=True)), label
        )
        return list(zip(*rows, strict=True))

    def unit_scores(self, prediction: Prediction) -> list[UnitScores]:
        """Return each text's word scores, as they are before any threshold is applied."""
        joined = prediction.pieces.joined
        units, probabilities = self.with_settings(threshold=1.0)._decide(prediction).units
        bounds = zip(joined.starts, pairwise(joined.cuts(units)), strict=False)
        return [UnitScores(units[a:b] - start, probabilities[a:b]) for start, (a, b) in bounds]

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings={**self.settings, **changes})


def _list_sentences(pieces: Pieces, verdict: Verdict) -> Iterator[list[Sentence]]:
    """Yield each text's sentences. If the model does not read sentences, a text is one."""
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
