"""Giving the `toxic` score one meaning in all languages, by refitting its last layer on dev rows.

The encoder learns English from a teacher's calibrated scores, and the other languages from hard
labels of which half are toxic. So it is much too ready to flag those.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from spacy.language import Language
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...core.posts import Post, is_toxic
from ...core.stats import evenly_spaced
from ..calibrating import USUAL_TOXIC_SHARE
from ..data.written import read_written
from ..last_layer import encode_texts, minimise, read_last_layer, sum_odds, write_last_layer
from .folders import is_learnt, read_split

# Most of these corpora were found by keywords, so their clean rows are harder than a site's.
_TOXIC_SHARE_OF_OTHERS = 0.2
_MOST_ROWS, _MOST_ENGLISH_ROWS = 500, 4000
# How strongly the weights are held where they were, against a loss that is summed over the rows.
_HOLD = 20.0
_STEPS = 60


def balance_languages(nlp: Language, english: Sequence[Post], folder: Path) -> None:
    """Refit `toxic` in place, on English comments and the dev rows of the learnt corpora."""
    dev = read_split(folder, "dev")
    corpora = [(evenly_spaced(english, _MOST_ENGLISH_ROWS), USUAL_TOXIC_SHARE)]
    corpora += [
        (evenly_spaced(posts, _MOST_ROWS), _TOXIC_SHARE_OF_OTHERS)
        for language, own in dev.items()
        for name, posts in own.items()
        if is_learnt(folder, language, name)
    ]
    # Dev rows have almost no threats, so without these the fit would take their flags away.
    patterns = ["*.tsv", *(f"languages/{language}.tsv" for language in dev)]
    written = [post for pattern in patterns for post in read_written(pattern)]
    posts = [*(post for own, _ in corpora for post in own), *written]
    by_corpus = [_weigh(_read_labels(own), share) for own, share in corpora]
    labels, weights = _read_labels(posts).float(), torch.cat([*by_corpus, torch.ones(len(written))])
    features, sentences, texts = encode_texts(nlp, [post.text for post in posts])

    weight, bias = read_last_layer(nlp)
    old = torch.tensor(np.append(weight[0], bias[0]))
    new = old.clone().requires_grad_()

    def measure_loss() -> Tensor:
        # A sentence's odds are the sum of its pieces', and a comment's are nearly that.
        logits = sum_odds(features @ new[:-1, None] + new[-1], sentences[texts])[:, 0]
        loss = binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
        return loss + _HOLD * (new - old)[:-1].square().sum()

    minimise(measure_loss, [new], _STEPS)
    weight[0], bias[0] = new.detach()[:-1], new.detach()[-1]
    write_last_layer(nlp, weight, bias)


def _read_labels(posts: Sequence[Post]) -> Tensor:
    return torch.tensor([is_toxic(post.toxicity or 0) for post in posts], dtype=torch.bool)


def _weigh(labels: Tensor, toxic_share: float) -> Tensor:
    """Return weights by which the toxic rows make up this share of their corpus."""
    own = labels.float().mean()
    return torch.where(labels, toxic_share / own, (1 - toxic_share) / (1 - own))
