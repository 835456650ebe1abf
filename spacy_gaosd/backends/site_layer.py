"""The site layer: what `gaosd adapt` has learnt from a site's moderation decisions.

It shifts each sentence's toxic logit, and changes which words are marked. The model's own weights
do not change, so neither do the scores of the kinds.
"""

import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
import srsly
from numpy.typing import ArrayLike, NDArray
from thinc.api import Model, deserialize_attr, serialize_attr

from ..core.decoding import Probabilities, UnitScores, sigmoid, to_logit
from ..core.offsets import overlap_bounds
from .predictions import Prediction, list_words

LONGEST_TERM = 4  # In words.
# The width of the Gaussian kernel over which a decision affects sentences with similar scores.
_REACH = 0.4
_HALF_SUSPECT = 0.1
# Threats are rare, so even a low score for one is telling.
_LEAST_IF_SEVERE = {"threat": 0.1, "identity_attack": 0.3}
# A sentence is like those that a site kept if they have more than this share of its word pairs.
_SHARED_PAIRS = 2 / 3


@dataclass(frozen=True)
class SiteLayer:
    """A site's learnt corrections, which are applied to the model's predictions."""

    # A general shift. It is never negative, as many clean comments do not show that abuse is fine.
    raised_by: float = 0.0
    # The scores of some decided sentences, and for each the shift of sentences that score like it.
    centres: Sequence[Sequence[float]] = ()
    shifts: Sequence[float] = ()
    # A term is a word or a marked phrase. Each has a weight in a sentence's logit.
    terms: Mapping[str, float] = field(default_factory=dict)
    # For each term, a factor on its words' probabilities and a floor under them.
    marks: Mapping[str, Sequence[float]] = field(default_factory=dict)
    # The `hash_pairs` of the severe sentences that the site kept.
    kept_pairs: Collection[int] = ()
    # The site's decisions, packed, so that the next `gaosd adapt` can learn from them again.
    lessons: bytes = b""

    def applied_to(self, prediction: Prediction, labels: Sequence[str], flag: float) -> Prediction:
        """Return the prediction with the site's corrections.

        A likely threat or attack on a group is not lowered below the threshold `flag`, unless the
        site kept similar sentences.
        """
        if not self.lessons:
            return prediction
        words, owners = list_words(prediction.pieces)
        cuts = np.searchsorted(owners, np.arange(len(prediction.pieces.for_encoder.cuts)))
        sentences = [words[first:stop] for first, stop in pairwise(cuts.tolist())]
        found = [[*find_terms(own, self._phrase_starts)] for own in sentences]
        if (logits := prediction.sentence_logits) is None:
            return prediction._replace(scores=self._mark(prediction, found, cuts))

        scores = sigmoid(logits)
        shifts = self.raised_by + likeness(scores, self.centres) @ np.array(self.shifts)
        shifts *= suspicion(scores)
        shifts += [sum(self.terms.get(v, 0) for v in {term for term, _ in own}) for own in found]
        # Severe sentences fall at most halfway to the flag, so that they keep their order.
        lowest = (to_logit(flag) - logits[:, 0]) / 2
        for index in np.flatnonzero(is_severe(scores, labels) & (shifts < lowest) & (lowest < 0)):
            if not self._is_like_kept(sentences[index]):
                shifts[index] = lowest[index]
        logits = logits.copy()
        logits[:, 0] += shifts * (np.diff(cuts) > 0)
        prediction = _without_marks(
            prediction, (scores[:, 0] > flag) & (logits[:, 0] <= to_logit(flag))
        )
        return prediction._replace(
            scores=self._mark(prediction, found, cuts), sentence_logits=logits
        )

    @cached_property
    def _phrase_starts(self) -> set[str]:
        return list_phrase_starts([*self.terms, *self.marks])

    @cached_property
    def _kept_pairs(self) -> set[int]:
        return set(self.kept_pairs)

    def _is_like_kept(self, words: Sequence[str]) -> bool:
        pairs = hash_pairs(words)
        return sum(pair in self._kept_pairs for pair in pairs) > _SHARED_PAIRS * len(pairs)

    def _mark(
        self, prediction: Prediction, found: Sequence[Sequence[tuple[str, range]]], cuts: NDArray
    ) -> UnitScores:
        units, probabilities = prediction.scores
        firsts, stops = overlap_bounds(prediction.pieces.by_word.wholes, units)
        factors, floors = np.ones(len(units)), np.zeros(len(units))
        for own, shift in zip(found, cuts.tolist(), strict=False):
            for term, places in own:
                if term in self.marks:
                    inside = slice(firsts[shift + places[0]], stops[shift + places[-1]])
                    factor, floor = self.marks[term]
                    factors[inside] *= factor
                    floors[inside] = floors[inside].clip(min=floor)
        return UnitScores(units, np.maximum(probabilities * factors, floors))


def _without_marks(prediction: Prediction, is_allowed: NDArray[np.bool_]) -> Prediction:
    """Unmark the sentences whose flags the site takes away, so that no mask hides them."""
    pieces, (units, probabilities) = prediction.pieces, prediction.scores
    owners = pieces.sentences_of(units)
    return prediction._replace(scores=UnitScores(units, probabilities * ~is_allowed[owners]))


def likeness(scores: Probabilities, centres: ArrayLike) -> NDArray:
    """Return the similarity of each sentence's scores to each centre, from 0 (far) to 1 (same)."""
    others = np.reshape(centres, (-1, scores.shape[1]))
    distances = (scores**2).sum(1)[:, None] + (others**2).sum(1) - 2 * scores @ others.T
    return np.exp(-distances / (2 * _REACH**2))


def suspicion(scores: Probabilities) -> Probabilities:
    """Return how much of the score-based shift applies to each sentence, from 0 to 1.

    It is near 0 for a plainly harmless one, whose scores say nothing, so only terms can move that.
    """
    return scores[:, 0] / (scores[:, 0] + _HALF_SUSPECT)


def is_severe(scores: Probabilities, labels: Sequence[str]) -> NDArray[np.bool_]:
    """Return whether each sentence may be a threat or an attack on a group."""
    least = [_LEAST_IF_SEVERE.get(label, np.inf) for label in labels]
    return (scores >= least).sum(1) > 0


def hash_pairs(words: Sequence[str]) -> list[int]:
    """Hash each pair of adjacent words, with the sentence's edges and without punctuation."""
    plain = ["", *(word for word in words if any(map(str.isalnum, word))), ""]
    return [zlib.crc32(ascii(pair).encode()) for pair in pairwise(plain)]


def list_phrase_starts(terms: Collection[str]) -> set[str]:
    return {term.partition(" ")[0] for term in terms if " " in term}


def find_terms(words: Sequence[str], phrase_starts: Collection[str]) -> Iterator[tuple[str, range]]:
    """Yield each word, and each run of words that could be a known phrase, with its indices."""
    for first, word in enumerate(words):
        longest = LONGEST_TERM if word in phrase_starts else 1
        for stop in range(first + 1, min(first + longest, len(words)) + 1):
            yield " ".join(words[first:stop]), range(first, stop)


@serialize_attr.register(SiteLayer)
def _save(_: SiteLayer, layer: SiteLayer, name: str, model: Model) -> bytes:
    # Saved as pairs, since srsly gives some dictionary keys a special meaning.
    pairs = {"terms": [*layer.terms.items()], "marks": [*layer.marks.items()]}
    return srsly.msgpack_dumps(asdict(layer) | pairs)


@deserialize_attr.register(SiteLayer)
def _load(_: SiteLayer, data: bytes, name: str, model: Model) -> SiteLayer:
    saved = srsly.msgpack_loads(data)
    return SiteLayer(**saved | {"terms": dict(saved["terms"]), "marks": dict(saved["marks"])})
