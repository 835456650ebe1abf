"""A word list, from a classifier that tells toxic spans from what is left of their posts."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from spacy.tokens import Doc

from ...core.decoding import UnitScores, sigmoid
from ...core.errors import InputError, require_range
from ...core.offsets import Range, overlapping_range
from ...core.words import split_words
from .component import Baseline


class WordLogReg(Baseline):
    """A word-list baseline. A word scores the sigmoid of its weight in `state`, or 0 if unknown."""

    def __init__(self, inverse_penalty: float) -> None:
        require_range("inverse_penalty", inverse_penalty, 1e-6)
        self._inverse_penalty = inverse_penalty

    def fit(self, docs: Sequence[Doc], golds: Sequence[list[Range]]) -> None:
        labelled = [
            phrase
            for doc, gold in zip(docs, golds, strict=True)
            for phrase in split_into_phrases(doc.text, gold)
        ]
        labels = [is_toxic for _, is_toxic in labelled]
        if len(set(labels)) < 2:
            raise InputError("The word list needs words both inside and outside spans.")
        counter = CountVectorizer(analyzer=list, binary=True)
        counts = counter.fit_transform(words for words, _ in labelled)
        # An intercept would learn that any short phrase is toxic, and leave the insults no weight.
        model = LogisticRegression(C=self._inverse_penalty, fit_intercept=False, max_iter=1000)
        model.fit(counts, labels)
        weights = zip(counter.get_feature_names_out(), model.coef_[0].tolist(), strict=True)
        self.state = dict(weights)

    def score(self, doc: Doc) -> UnitScores:
        words, ranges = split_words(doc.text)
        weights = [self.state.get(word.lower(), -np.inf) for word in words]
        return UnitScores(ranges, sigmoid(np.array(weights)))


def split_into_phrases(text: str, gold: list[Range]) -> list[tuple[list[str], bool]]:
    """Return the words of each span as a toxic phrase, and all other words as one clean phrase."""
    words, ranges = split_words(text)
    by_span = sorted(zip(overlapping_range(ranges, gold).tolist(), words, strict=True))
    return [
        ([word.lower() for _, word in own], span >= 0)
        for span, own in groupby(by_span, lambda pair: pair[0])
    ]
