"""Choosing the span threshold and the flag threshold on held-out posts."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from spacy.language import Language

from ..core.decoding import UnitScores, choose_units, decode
from ..core.metrics import score_posts
from ..core.posts import Post, is_toxic
from .component import ToxicSpanCategorizer
from .loading import analyze_texts, find_tagger, set_setting

# A finer grid would only fit the noise of a few hundred posts.
THRESHOLDS = [step / 40 for step in range(2, 39)]
_FOCUSES = (0.25, 0.5, 1.0, 2.0)

Value = TypeVar("Value")


def score_thresholds(
    tagger: ToxicSpanCategorizer, posts: Sequence[Post], thresholds: Sequence[float] = THRESHOLDS
) -> dict[float, float]:
    """Return the character F1 at each threshold, from one pass of the model.

    `spacy find-threshold` would make a pass for each threshold.
    """
    focus = tagger.cfg["focus"]
    return score_setting(tagger, posts, "focus", [focus], thresholds)[focus]


def score_curve(
    posts: Sequence[Post],
    scores: Sequence[UnitScores],
    decoder: str = "threshold",
    thresholds: Sequence[float] = THRESHOLDS,
) -> dict[float, float]:
    """Return the character F1 at each threshold, given each post's word scores."""
    gold = [post.ranges for post in posts]

    def f1_at(threshold: float) -> float:
        pairs = zip(posts, scores, strict=True)
        return score_posts(
            (decode(post.text, own, threshold, decoder=decoder).ranges for post, own in pairs), gold
        ).f1

    return {threshold: f1_at(threshold) for threshold in thresholds}


def score_setting(
    tagger: ToxicSpanCategorizer,
    posts: Sequence[Post],
    name: str,
    values: Sequence[Value],
    thresholds: Sequence[float] = THRESHOLDS,
) -> dict[Value, dict[float, float]]:
    """Return the F1 at each threshold for each value of a decoding setting, from one pass."""
    readers = [tagger.predictor.with_settings(**{name: value}).unit_scores for value in values]
    by_value = tagger.predictor.read_each([post.text for post in posts], "Tagging", *readers)
    return {
        value: score_curve(posts, scores, tagger.cfg["decoder"], thresholds)
        for value, scores in zip(values, by_value, strict=True)
    }


def choose_decoding(
    nlp: Language, posts: Sequence[Post], allowed: Collection[float] | None = None
) -> dict[float, float]:
    """Set the best of the allowed thresholds, and the best focus unless it is off.

    Return each threshold's F1 at that focus.
    """
    tagger = find_tagger(nlp)
    focuses = _FOCUSES if tagger.cfg["focus"] else [0.0]
    curves = score_setting(tagger, posts, "focus", focuses)
    choices = {
        focus: best_threshold({value: curve[value] for value in allowed or curve})
        for focus, curve in curves.items()
    }
    focus = max(curves, key=lambda own: curves[own][choices[own]])
    set_setting(nlp, "focus", focus)
    set_setting(nlp, "threshold", choices[focus])
    return curves[focus]


def choose_flag(nlp: Language, clean: Sequence[str], rate: float) -> None:
    """Set the flag threshold so that at most this share of the texts is flagged."""
    scores = [result.score for result in analyze_texts(nlp, clean, "Clean comments")]
    set_setting(nlp, "flag_threshold", threshold_for_rate(scores, rate))


def count_marked(nlp: Language, clean: Sequence[str]) -> tuple[dict[float, float], float]:
    """Return the share of the texts with a span at each threshold, and the share flagged."""
    tagger = find_tagger(nlp)
    predictor, decoder = tagger.predictor, tagger.cfg["decoder"]
    words, results = predictor.read_each(
        clean, "Clean comments", predictor.unit_scores, predictor.results
    )
    marked = {
        value: fmean(choose_units(own, value, decoder).any() for own in words)
        for value in THRESHOLDS
    }
    return marked, fmean(result.is_flagged for result in results)


def best_threshold(f1_by_threshold: dict[float, float]) -> float:
    """Return the threshold with the highest F1. In a tie, take the one nearest to 0.5."""
    return max(f1_by_threshold, key=lambda value: (f1_by_threshold[value], -abs(value - 0.5)))


def threshold_for_rate(clean_scores: ArrayLike, rate: float, weights: ArrayLike = 1) -> float:
    """Return a threshold that allows as many false positives as `rate` does, and no more."""
    scores = np.asarray(clean_scores, float)
    order = np.argsort(-scores)
    ordered = np.broadcast_to(weights, scores.shape)[order]
    allowed = np.searchsorted(ordered.cumsum(), rate * ordered.sum() + 1e-9, "right")
    return float(np.concatenate([[1], scores[order], [0]])[allowed : allowed + 2].mean())


def split_by_label(comments: Sequence[Post]) -> tuple[list[str], list[str]]:
    """Return the clean texts and the toxic ones. Posts with no comment label are left out."""
    labels = [(one.text, is_toxic(one.toxicity)) for one in comments if one.toxicity is not None]
    return [text for text, toxic in labels if not toxic], [text for text, toxic in labels if toxic]
