"""A reward for samples on which the tagger confidently contradicts the judge."""

from collections import Counter

import numpy as np

from ...core.decoding import UnitScores
from ...core.errors import require_range
from ...core.offsets import Range, overlapping_range
from ...core.posts import Post
from ...core.words import find_words
from ...pipeline.component import ToxicSpanCategorizer
from .reinforce import Posts, Rewards, UpdateRule


class DisagreementReward:
    """Rewards the tagger's false negatives and false positives, as the judge labels them."""

    def __init__(
        self, diversity_weight: float, max_originals: int | None, steps: int, kl_weight: float
    ) -> None:
        require_range("diversity_weight", diversity_weight, 0)
        if max_originals is not None:
            require_range("max_originals", max_originals, 1)
        self._diversity_weight, self._max_originals = diversity_weight, max_originals
        require_range("steps", steps, 1)
        require_range("kl_weight", kl_weight, 0)
        self.rule = UpdateRule(steps, kl_weight)

    def __call__(self, tagger: ToxicSpanCategorizer, originals: Posts, samples: Posts) -> Rewards:
        predictor = tagger.predictor
        scores = predictor.for_each([one.text for one in samples], predictor.unit_scores, "Rewards")
        errors, places = zip(*map(_find_worst_word, samples, scores), strict=True)
        words = [
            one.text[slice(*place)].lower() for one, place in zip(samples, places, strict=True)
        ]
        # Without this, the generator finds one word that the tagger lacks, and writes only that.
        latest = originals[-(self._max_originals or 0) :]
        uses = Counter(word for post in [*latest, *samples] for word in _set_of_words(post))
        rarities = np.array([max(1, uses[word]) for word in words]) ** -1.0
        # If near misses were rewarded too, the generator would settle on the plainest insults.
        is_wrong = np.greater(errors, 0.5)
        values = is_wrong * np.array(errors) * rarities**self._diversity_weight
        terms = {"disagreement": float(np.mean(errors)), "diversity": float(rarities.mean())}
        earned_by = [
            place if wrong or post.ranges else None
            for post, place, wrong in zip(samples, places, is_wrong, strict=True)
        ]
        return Rewards((values / max(values.std(), 1e-3)).tolist(), terms, earned_by)


def _find_worst_word(post: Post, scores: UnitScores) -> tuple[float, Range]:
    """Return the tagger's error on a post, from 0 to 1, and the range of the word at fault."""
    units, probabilities = scores
    if post.ranges:
        is_marked = overlapping_range(units, post.ranges) >= 0
        units, probabilities = units[is_marked], probabilities[is_marked]
    if not len(units):
        return 0.0, (0, 0)
    (start, end), highest = units[probabilities.argmax()].tolist(), float(probabilities.max())
    return 1 - highest if post.ranges else highest, (start, end)


def _set_of_words(post: Post) -> set[str]:
    return {post.text[start:end].lower() for start, end in find_words(post.text).tolist()}
