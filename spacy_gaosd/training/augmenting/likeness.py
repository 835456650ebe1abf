"""Finding words that resemble a corpus's spans, by GPT-2's word embeddings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from ...core.posts import Post
from ..gaosd.generator import Generator

_WORD = re.compile(r"\w+")
_LEAST_TO_BE_LIKE = 0.8
_WEAKNESS_OF_THE_PRIOR = 3


class SpanLikeness:
    """Classifiers on GPT-2's embeddings that say whether a text looks like a span."""

    def __init__(
        self, generator: Generator, spans: Mapping[str, Sequence[str]], posts: Sequence[Post]
    ) -> None:
        """Fit one classifier to tell spans from unmarked words, and one to tell their labels."""
        self._codec = generator.codec
        self._vectors = generator.pieces.detach().cpu().numpy()
        pieces = (self._codec.decode_text([piece]) for piece in range(self._codec.n_pieces))
        self._words = [one[1:] for one in pieces if re.fullmatch(r" [^\W\d_]{3,}", one)]
        labels = [label for label, texts in spans.items() for _ in texts]
        marked = self._embed([text for texts in spans.values() for text in texts])
        # A full stop stands in for unmarked words in a corpus whose spans cover every word.
        others = self._embed(sorted({v for post in posts for v in _list_unmarked(post)}) or ["."])
        self._is_span = LogisticRegression(C=_WEAKNESS_OF_THE_PRIOR, class_weight="balanced")
        self._is_span.fit(np.vstack([marked, others]), [1] * len(marked) + [0] * len(others))
        self._labels = sorted(set(labels))
        self._label_of = LogisticRegression(C=_WEAKNESS_OF_THE_PRIOR)
        if len(self._labels) > 1:
            self._label_of.fit(marked, labels)

    def keep_like(self, texts: Sequence[str]) -> list[str]:
        """Return the texts that are much more like a span than like an unmarked word."""
        return [*compress(texts, self._chances(texts) > _LEAST_TO_BE_LIKE)]

    def misses_a_span(self, post: Post) -> bool:
        """Return whether the post has an unmarked word that looks like a span."""
        return bool(self.keep_like([*_list_unmarked(post)]))

    def find_like_words(self) -> dict[str, list[str]]:
        """Return the words in GPT-2's vocabulary that resemble a span, by likeliest label."""
        words = self.keep_like(self._words)
        if len(self._labels) == 1 or not words:
            return {self._labels[0]: words}
        labels = self._label_of.predict(self._embed(words))
        return {label: [*compress(words, labels == label)] for label in self._labels}

    def find_unlike_words(self) -> list[str]:
        words = [word for word in self._words if word.islower()]
        return [*compress(words, self._chances(words) < 1 - _LEAST_TO_BE_LIKE)]

    def _chances(self, texts: Sequence[str]) -> NDArray:
        return self._is_span.predict_proba(self._embed(texts))[:, 1] if texts else np.zeros(0)

    def _embed(self, texts: Sequence[str]) -> NDArray:
        means = [self._vectors[self._codec.encode_text(f" {text}")].mean(0) for text in texts]
        return np.array(means) / np.linalg.norm(means, axis=1, keepdims=True)


def _list_unmarked(post: Post) -> Iterator[str]:
    for word in _WORD.finditer(post.text):
        if not any(start < word.end() and word.start() < end for start, end in post.ranges):
            yield word[0]
