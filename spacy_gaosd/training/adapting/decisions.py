"""Learning from labels of whole comments, and judging that by cross-validation."""

import random
from collections.abc import Sequence
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from ...core.posts import Post, is_toxic, text_hash
from ...pipeline.loading import find_tagger, set_setting
from ...pipeline.prediction import Predictor
from ...pipeline.thresholds import threshold_for_rate
from ..data.synthetic import write_sentences
from ..data.written import read_written
from .encoding import EncodedTexts
from .fitting import fit_layer
from .report import FlagChange

_FOLDS = 4
_ANCHORS_OF_A_KIND = 600


def fold_of(post: Post) -> int:
    """By a hash of the text, so that copies of a post fall on the same side."""
    return text_hash(post.text) % _FOLDS


def learn_decisions(
    nlp: Language, posts: Sequence[Post], seed: int, before: Predictor, tuned_on: set[str]
) -> FlagChange:
    """Give `nlp` a layer from all the posts. Each is judged by a layer from the other folds.

    `tuned_on` has the texts that made its weights differ from `before`'s. They are not judged.
    """
    tagger, texts = find_tagger(nlp), [post.text for post in posts]
    predictor, n_labels = tagger.predictor, len(tagger.comment_labels)
    anchors = EncodedTexts(predictor, _draw_anchors(seed), "Anchors").comments()
    encoded = EncodedTexts(predictor, texts, "Decisions")
    comments = encoded.comments()

    def learn(is_used: NDArray[np.bool_]) -> Predictor:
        own = [*compress(posts, is_used)], [*compress(comments, is_used)]
        layer = predictor.site_layer.plus(fit_layer(*own, anchors, n_labels))
        return predictor._replace(site_layer=layer)

    is_judged = np.array([text not in tuned_on for text in texts])
    folds = np.array(list(map(fold_of, posts)))
    by_fold = {fold: encoded.results(learn(folds != fold)) for fold in set(folds[is_judged])}
    old = before.for_each(texts, before.results) if tuned_on else encoded.results(before)
    pairs = [(old[index], by_fold[folds[index]][index]) for index in np.flatnonzero(is_judged)]
    scores = np.array([[one.score for one in pair] for pair in pairs]).T
    flags = np.array([[one.is_flagged for one in pair] for pair in pairs]).T
    labels = np.array([is_toxic(post.toxicity or 0) for post in posts])[is_judged]
    tagger.model.site_layer = learn(np.ones(len(posts), bool)).site_layer

    flag = lowered = tagger.cfg["flag_threshold"]
    # After fine-tuning only one fold's clean posts are judged, so no other can choose a flag.
    if not (tuned_on or tagger.cfg["kind_thresholds"]):
        for own in (folds[is_judged] == fold for fold in by_fold):
            others = labels[~own], flags[0, ~own], scores[1, ~own]
            flags[1, own] |= scores[1, own] > _lower_flag(flag, *others)
        lowered = _lower_flag(flag, labels, flags[0], scores[1])
        set_setting(nlp, "flag_threshold", lowered)
    return FlagChange(labels, scores, flags, (flag, lowered))


@cache
def _draw_anchors(seed: int) -> list[str]:
    """Threats and harmless mentions of groups, which a few hundred decisions may never show."""
    rng, kinds = random.Random(seed), (read_written(), write_sentences())
    return [post.text for own in kinds for post in rng.sample([*own], _ANCHORS_OF_A_KIND)]


def _lower_flag(flag: float, labels: NDArray, was_flagged: NDArray, scores: NDArray) -> float:
    """A site that removes little lowers all scores. Catch as many as before, if that is free."""
    # The top of a queue cannot show what a lower flag would let in.
    if not labels.any() or 2 * was_flagged[~labels].sum() >= (~labels).sum():
        return flag
    as_many_caught, as_many_wrong = (
        threshold_for_rate(scores[own], was_flagged[own].mean()) for own in (labels, ~labels)
    )
    return min(flag, max(as_many_caught, as_many_wrong, flag / 2))
