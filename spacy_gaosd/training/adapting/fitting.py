"""Fitting a site layer: logistic regression, in which a comment scores as its worst sentence."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray
from thinc.api import Adam

from ...backends.arrays import Floats
from ...backends.site_layer import SiteLayer, score_word
from ...core.decoding import sigmoid
from ...core.offsets import overlapping_range
from ...core.posts import Post, is_toxic, text_hash
from ...core.ragged import owners_of, to_cuts
from .encoding import Comment

# The spread of each prior, in logits. They were chosen on sites made from corpus/sites/dev.
_BIAS, _LOGITS, _SCORES, _FEATURES, _WORDS, _MARKED_WORDS = 1.0, 0.12, 0.5, 1.5, 0.3, 1.5
_MIDDLE_LOGIT = -2
# Student's t for words: most mean nothing, and a site's own slang means a great deal.
_DEGREES_OF_FREEDOM = 2
_FEWEST_USES = 2
# A decision weighs 1.
_WEIGHT_OF_AN_ANCHOR = 0.01
_SOFTNESS_OF_THE_MAXIMUM = 0.2
_STEPS, _RATE = 200, 0.3


def fit_layer(
    posts: Sequence[Post], encoded: Sequence[Comment], anchors: Sequence[Comment], n_labels: int
) -> SiteLayer:
    """The anchors' scores are to stay as they are, unless the decisions say otherwise."""
    comments = [*encoded, *anchors]
    cuts = to_cuts([len(one.logits) for one in comments])
    owners, before = owners_of(cuts), np.concatenate([one.logits for one in comments])
    labels = [is_toxic(post.toxicity or 0) for post in posts]
    targets = np.array([*labels, *(sigmoid(one.logits.max()) for one in anchors)])
    shares = np.repeat([1, _WEIGHT_OF_AN_ANCHOR], [len(posts), len(anchors)])

    inputs = np.concatenate([one.inputs for one in comments])
    scales, centres, flag = _prior(inputs[: cuts[len(posts)]], n_labels)
    # A sentence that the screen cleared has no features to centre.
    inputs[:, :flag] -= centres[:flag]
    inputs[inputs[:, flag] > 0, flag:] -= centres[flag:]
    inputs *= scales

    cleared, new_words = zip(*map(_find_marks, posts, encoded), strict=True)
    # Where a moderator marked words, the other sentences are not to blame.
    before[: cuts[len(posts)]] -= 100 * np.concatenate(cleared)
    marked = Counter(chain(*new_words))
    word_scales = _choose_words(encoded, marked)
    rows, columns = _find_words(comments, [*word_scales])
    spreads = np.array([*word_scales.values()])
    times_marked = np.array([marked[word] for word in word_scales])

    def gradient(values: NDArray) -> NDArray:
        dense, words = np.split(values, [len(scales)])
        logits = (
            before + inputs @ dense + np.bincount(rows, (words * spreads)[columns], len(before))
        )
        highest = np.maximum.reduceat(logits, cuts[:-1])
        blame = np.exp((logits - highest[owners]) / _SOFTNESS_OF_THE_MAXIMUM)
        errors = shares * (sigmoid(highest) - targets) / np.add.reduceat(blame, cuts[:-1])
        errors = (errors[owners] * blame).astype(np.float32)
        by_word = np.bincount(columns, errors[rows], len(words))
        by_word = (by_word + times_marked * (score_word(words * spreads) - 1)) * spreads
        pull = (_DEGREES_OF_FREEDOM + 1) * words / (_DEGREES_OF_FREEDOM + words**2)
        return np.concatenate([errors @ inputs + dense, by_word + pull], dtype=np.float32)

    values = np.zeros(len(scales) + len(spreads), np.float32)
    optimizer = Adam(_RATE, L2=0, grad_clip=0, use_averages=False)
    for step in range(_STEPS):
        optimizer.learn_rate = _RATE * (1 - step / _STEPS)
        values, _ = optimizer((0, "site"), values, gradient(values))

    weights = values[: len(scales)] * scales
    offsets = weights * centres
    weights[0] -= offsets[:flag].sum()
    weights[flag] -= offsets[flag:].sum()
    words = dict(zip(word_scales, (values[len(scales) :] * spreads).tolist(), strict=True))
    learnt = {text_hash(post.text): label for post, label in zip(posts, labels, strict=True)}
    return SiteLayer(weights, words, learnt)


def _prior(inputs: Floats, n_labels: int) -> tuple[Floats, Floats, int]:
    """Each input's scale and centre, and the column that says whether the features are there."""
    flag = 1 + 2 * n_labels
    features = inputs[inputs[:, flag] > 0, flag + 1 :]
    sizes = [1, n_labels, n_labels, 1, features.shape[1]]
    centres = np.repeat(np.array([0, _MIDDLE_LOGIT, 0, 0, 0], np.float32), sizes)
    spread = 0.0
    if len(features):
        centres[flag + 1 :], spread = features.mean(0), float(features.var(0).sum()) ** 0.5
    # Features that hardly differ must not be magnified without end.
    scales = np.repeat([_BIAS, _LOGITS, _SCORES, 0, _FEATURES / max(spread, 1)], sizes)
    return scales.astype(np.float32), centres, flag


def _find_marks(post: Post, encoded: Comment) -> tuple[NDArray[np.bool_], set[str]]:
    """Which sentences the marks clear, and the one-word spans that the pipeline had missed."""
    is_marked = np.array(
        [(overlapping_range(own, post.ranges) >= 0).any() for own in encoded.places]
    )
    places = np.concatenate(encoded.places)
    words = compress(
        zip(chain(*encoded.words), places.tolist(), strict=True),
        overlapping_range(places, encoded.spans) < 0,
    )
    spans = set(post.ranges)
    return ~is_marked & is_marked.any(), {word for word, place in words if tuple(place) in spans}


def _choose_words(encoded: Sequence[Comment], marked: Container[str]) -> dict[str, float]:
    """With their priors' spreads. A word of one comment alone is not kept, unless it was marked."""
    uses = Counter(word for one in encoded for word in {w for own in one.words for w in own})
    return {
        word: _MARKED_WORDS if word in marked else _WORDS
        for word in sorted(uses)
        if word in marked or uses[word] >= _FEWEST_USES
    }


def _find_words(comments: Sequence[Comment], words: Sequence[str]) -> NDArray[np.int64]:
    """The rows and the columns of a table of sentences by words."""
    columns = {word: column for column, word in enumerate(words)}
    sentences = (own for one in comments for own in one.words)
    cells = [
        (row, columns[word])
        for row, own in enumerate(sentences)
        for word in dict.fromkeys(own)
        if word in columns
    ]
    return np.array(cells, np.int64).reshape(-1, 2).T
