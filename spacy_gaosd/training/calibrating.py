"""Calibrating a trained pipeline's scores and merging its heads, by rewriting its last layer."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from spacy.language import Language

from ..core.decoding import to_logit
from ..core.errors import InputError
from ..core.posts import Post, is_toxic
from ..pipeline.loading import analyze_texts, find_tagger, set_setting
from .compression import with_other_layers
from .last_layer import read_last_layer, write_last_layer
from .teacher.mixing import Opinions, Table, find_labels, fit_mix

# Between a news site, with one toxic comment in twenty, and a game's chat, with one in five.
USUAL_TOXIC_SHARE = 1 / 10
# The layer scores pieces but the fit sees whole comments, so one round does not fully converge.
_ROUNDS = 2


def merge_heads(nlp: Language, table: Table, dev: Mapping[str, Sequence[Post]]) -> Language:
    """Return a pipeline in which each label is a mix of the per-source heads, fitted on `dev`."""
    old = find_tagger(nlp).model
    heads = list(old.settings.comment_labels)
    labels = [head for head in heads if "/" not in head]
    if labels == heads:
        return nlp
    old.use_gpu()
    opinions = _ask(nlp, texts := [post.text for posts in dev.values() for post in posts])
    # If no dev row has a label, it keeps the head of the same name.
    weights, shifts = np.eye(len(heads))[[*map(heads.index, labels)]], np.zeros(len(labels))
    for row, label in enumerate(labels):
        if sources := find_labels(dev, table.get(label, {})):
            mix = fit_mix(opinions, np.arange(len(texts) + 1), sources, may_bend=False)
            weights[row], shifts[row] = [mix.weights[head][0] for head in heads], mix.usual_shift

    merged = with_other_layers(nlp, {"comment_labels": labels})
    find_tagger(merged).model.encoder.from_bytes(old.encoder.to_bytes())
    _map_scores(nlp, merged, weights, shifts)
    return merged


def calibrate_score(nlp: Language, comments: Sequence[Post]) -> None:
    """Calibrate `toxic` as the probability that raters call a comment toxic, and flag at 0.5.

    It holds on a site with USUAL_TOXIC_SHARE of toxic comments, whatever their share in `comments`.
    """
    labelled = [post for post in comments if post.toxicity is not None]
    labels = [is_toxic(post.toxicity or 0) for post in labelled]
    if len(set(labels)) < 2:
        raise InputError("Calibrating needs comments that are toxic, and others that are clean.")
    model, own_share = find_tagger(nlp).model, np.mean(labels)
    prior = to_logit(USUAL_TOXIC_SHARE) - to_logit(own_share)
    for _ in range(_ROUNDS):
        logits = next(iter(_ask(nlp, [post.text for post in labelled]).values()))
        fit = LogisticRegression().fit(logits[:, None], labels)
        weights = np.eye(len(model.settings.comment_labels))
        shifts = (fit.intercept_[0] + prior) * weights[0]
        weights[0, 0] = fit.coef_[0, 0]
        if weights[0, 0] <= 0:
            raise InputError("The pipeline scores those toxic comments no higher than the clean.")
        _map_scores(nlp, nlp, weights, shifts)
    set_setting(nlp, "flag_threshold", 0.5)


def _ask(nlp: Language, texts: Sequence[str]) -> Opinions:
    results = analyze_texts(nlp, texts, "Scoring")
    return {
        label: to_logit([one.scores[label] for one in results])
        for label in find_tagger(nlp).comment_labels
    }


def _map_scores(old: Language, new: Language, weights: NDArray, shifts: NDArray) -> None:
    """Give `new` the heads of `old`, with this linear map after their last layer."""
    weight, bias = read_last_layer(old)
    write_last_layer(new, weights @ weight, weights @ bias + shifts, old)
