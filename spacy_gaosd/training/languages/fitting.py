"""Adding the n-gram model, calibration and list of languages to a multilingual pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from spacy.language import Language

from ...backends.base import BaseTagger
from ...core.errors import InputError
from ...core.posts import Post, is_toxic
from ...core.stats import evenly_spaced, measure_auc
from ...core.words import comparable, split_words
from ...pipeline.legacy.language_layer import LanguageLayer
from ...pipeline.loading import analyze_texts, find_tagger
from ..data.sources import ENGLISH
from .folders import read_split
from .voting import fit_vote, learn_word_list

PASS_MARK = 0.78
_SHARES = (0.5, 0.5)
_MOST_DEV_ROWS = 1000
# A language needs this many toxic dev rows, and as many clean ones.
_FEWEST_TO_LIST, _FEWEST_TO_CALIBRATE = 50, 200


class Fitted(NamedTuple):
    dev_auc: float
    is_listed: bool
    is_calibrated: bool


class _Scored(NamedTuple):
    logits: NDArray[np.float64]
    is_toxic: NDArray[np.bool_]


def fit_languages(nlp: Language, folder: Path, *, with_vote: bool = True) -> dict[str, Fitted]:
    """Fit the pipeline to the rows from `gaosd gather-languages`, replacing any earlier fit.

    Without `with_vote`, it adds no n-gram model or calibration, and only lists the languages.
    """
    model = find_tagger(nlp).model
    if not model.settings.reads_sentences:
        raise InputError("Only a pipeline that scores each sentence can be fitted to languages.")
    layer = _fit_layer(model, folder) if with_vote else LanguageLayer()
    layer.add_to(model)

    fitted, calibration = {}, {}
    for language, corpora in read_split(folder, "dev").items():
        scored = _score(nlp, corpora, language)
        logits, labels = (np.concatenate(part) for part in zip(*scored, strict=True))
        fewest = min(labels.sum(), (~labels).sum())
        if with_vote and fewest >= _FEWEST_TO_CALIBRATE:
            calibration[language] = calibrate(logits, labels)
        # Average over corpora, as a pooled AUC would give credit for merely telling sites apart.
        auc = fmean([measure_auc(*one) for one in scored if len(set(one.is_toxic)) == 2] or [0.5])
        is_listed = bool(auc >= PASS_MARK and fewest >= _FEWEST_TO_LIST)
        fitted[language] = Fitted(auc, is_listed, language in calibration)
    replace(layer, calibration=calibration).add_to(model)
    nlp.meta.update(
        languages=[ENGLISH, *(language for language, own in fitted.items() if own.is_listed)],
        description="Marks the words that make a comment offensive, in several languages.",
    )
    return fitted


def _fit_layer(model: BaseTagger, folder: Path) -> LanguageLayer:
    train = read_split(folder, "train")
    if ENGLISH not in train:
        raise InputError(f"{folder} has no English rows. Gather it with --english.")
    sites = [posts for corpora in train.values() for posts in corpora.values()]
    vote = fit_vote(sites, lambda text: model.read(text).text)
    # English has spans enough for the encoder.
    words = {code: _list_words(own) for code, own in train.items() if code != ENGLISH}
    return LanguageLayer(vote, _SHARES, words=words)


def _list_words(corpora: Mapping[str, Sequence[Post]]) -> dict[str, float]:
    """Return the share of uses that are marked, for each word of the posts that have spans."""
    # Uses in clean posts count too.
    posts = [post for own in corpora.values() for post in own if post.ranges or not post.toxicity]
    marked = (split_words(post.text)[0] for post in posts if post.ranges)
    unmarked = {comparable(word): 0.0 for words in marked for word in words}
    return unmarked and unmarked | learn_word_list(posts)


def calibrate(logits: NDArray, labels: NDArray[np.bool_]) -> tuple[float, float]:
    """Return Platt's slope and shift for balanced classes, as a set's toxic share is no guide."""
    model = LogisticRegression(class_weight="balanced").fit(logits[:, None], labels)
    return float(model.coef_[0, 0]), float(model.intercept_[0])


def _score(nlp: Language, corpora: Mapping[str, Sequence[Post]], label: str) -> list[_Scored]:
    scored = []
    for posts in (evenly_spaced(own, _MOST_DEV_ROWS) for own in corpora.values()):
        results = analyze_texts(nlp, [post.text for post in posts], label)
        scores = np.clip([result.score for result in results], 1e-6, 1 - 1e-6)
        labels = np.array([is_toxic(post.toxicity or 0) for post in posts])
        scored.append(_Scored(logit(scores), labels))
    return scored
