"""A linear model of people's labels, which fits in seconds and reads thousands of texts in one."""

from collections.abc import Collection, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from ...core.posts import Post, is_toxic
from ...core.results import TOXIC


class Teacher:
    def __init__(
        self,
        posts: Sequence[Post],
        labels: Sequence[str],
        *,
        ease: float,
        unread: Collection[str] = (),
    ) -> None:
        """With more `ease` it fits the posts more closely. It is blind to the `unread` words."""
        self._words = TfidfVectorizer(
            stop_words=sorted(unread), ngram_range=(1, 2), min_df=2, sublinear_tf=True
        )
        known = [{**post.cats, TOXIC: post.toxicity or 0} for post in posts]
        targets = {label: [is_toxic(own.get(label, 0)) for own in known] for label in labels}
        targets = {label: own for label, own in targets.items() if len(set(own)) == 2}
        features = self._words.fit_transform([post.text for post in posts]) if targets else None
        self._models = {
            label: LogisticRegression(C=ease, solver="liblinear", random_state=0).fit(features, own)
            for label, own in targets.items()
        }

    def __call__(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """Without examples of a label, it gives no score for it."""
        if not (texts and self._models):
            return [{} for _ in texts]
        features = self._words.transform(texts)
        scores = np.column_stack(
            [one.predict_proba(features)[:, 1] for one in self._models.values()]
        )
        return [dict(zip(self._models, own, strict=True)) for own in scores.round(4).tolist()]

    def toxicity(self, texts: Sequence[str]) -> list[float]:
        return [scores.get(TOXIC, 0) for scores in self(texts)]
