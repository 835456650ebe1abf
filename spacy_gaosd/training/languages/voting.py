"""A classifier on character n-grams, which guesses the rude words where people marked none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight
from spacy.util import minibatch

from ...core.offsets import merge_ranges, overlapping_range
from ...core.posts import Post, is_toxic
from ...core.words import comparable, has_unspaced_script, split_words
from ...pipeline.legacy.ngram_vote import ROWS, NgramVote, find_ngrams, text_to_line

_EASE = 3
_PRIOR_COUNT, _LEAST_SCALE = 2, 0.3
# Logits of a word on its own. If one word is plainly rude, every likely rude word is marked.
_PLAINLY_RUDE, _LIKELY_RUDE = 2.0, 1.25


def fit_vote(sites: Iterable[Sequence[Post]]) -> NgramVote:
    """Fit the n-gram model, balancing each site's classes so that no language predicts "toxic"."""
    tables, labels, shares = [], [], []
    for posts in filter(None, sites):
        labels.append([is_toxic(post.toxicity or 0) for post in posts])
        shares.append(compute_sample_weight("balanced", labels[-1]))
        for some in minibatch(posts, 1000):
            values, lines, rows = find_ngrams([text_to_line(post.text) for post in some])
            tables.append(sparse.csr_matrix((values, (lines, rows)), (len(some), ROWS)))
    table, toxic, weights = sparse.vstack(tables), np.concatenate(labels), np.concatenate(shares)

    # Wang and Manning's scaling: an n-gram that leans to one side is cheaper to rely on.
    has = table.sign().T
    ratios = (has @ (weights * toxic) + _PRIOR_COUNT) / (has @ (weights * ~toxic) + _PRIOR_COUNT)
    scales = (np.abs(np.log(ratios)) + _LEAST_SCALE) * (table.getnnz(0) > 1)
    model = LogisticRegression(
        C=_EASE, solver="liblinear", dual=True, fit_intercept=False, tol=0.1, random_state=0
    )
    return NgramVote.of(model.fit(table @ sparse.diags(scales), toxic, weights).coef_[0] * scales)


def with_voted_spans(post: Post, vote: NgramVote) -> Post:
    """Add spans to a toxic post that has none, if the n-gram model is sure enough of a word."""
    # Skip Chinese and the like, where n-grams that predict abuse are as often topics as insults.
    if post.has_span_labels or not is_toxic(post.toxicity or 0) or has_unspaced_script(post.text):
        return post
    words, places = split_words(post.text)
    logits = np.array(vote.on_texts(words)) * [len(word) > 1 for word in words]
    if logits.max(initial=0) < _PLAINLY_RUDE:
        return post
    marked = compress(map(tuple, places.tolist()), logits >= _LIKELY_RUDE)
    return post._replace(ranges=merge_ranges(marked), has_span_labels=True)


def learn_word_list(posts: Sequence[Post]) -> dict[str, float]:
    """Return the share of each word's uses that are marked, for words marked at least once."""
    uses: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for post in posts:
        words, places = split_words(post.text)
        uses.update(words := list(map(comparable, words)))
        marked.update(np.array(words, object)[overlapping_range(places, post.ranges) >= 0])
    return {word: count / uses[word] for word, count in marked.items()}
