"""Giving the `toxic` score one meaning in all languages, by refitting its last layer on dev rows.

The encoder learns English from a teacher's calibrated scores, and the other languages from hard
labels of which half are toxic. So it is much too ready to flag those.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from spacy.language import Language
from spacy.util import minibatch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...backends.arrays import Arrays
from ...backends.base import BaseTagger
from ...backends.heads import WIDEST_LOGIT
from ...core.errors import InputError
from ...core.posts import Post, is_toxic
from ...core.progress import progress_bar
from ...core.stats import evenly_spaced
from ...pipeline.loading import find_tagger
from ..calibrating import BIAS, USUAL_TOXIC_SHARE, WEIGHT
from ..data.written import read_written
from .folders import is_learnt, read_split

# Most of these corpora were found by keywords, so their clean rows are harder than a site's.
_TOXIC_SHARE_OF_OTHERS = 0.2
_MOST_ROWS, _MOST_ENGLISH_ROWS = 500, 4000
# How strongly the weights are held where they were, against a loss that is summed over the rows.
_HOLD = 20.0
_STEPS, _BATCH = 60, 32


def balance_languages(nlp: Language, english: Sequence[Post], folder: Path) -> None:
    """Refit `toxic` in place, on English comments and the dev rows of the learnt corpora."""
    model = find_tagger(nlp).model
    if not model.settings.has_smooth_max:
        raise InputError('Only a pipeline whose comment_score is "smooth_max" can be fitted.')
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
    features, owners = _encode(model, [post.text for post in posts])

    heads = Arrays().from_bytes(model.shims[0].to_bytes())
    old = torch.tensor(np.append(heads[WEIGHT][0], heads[BIAS][0]))
    new = old.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([new], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def measure_loss() -> Tensor:
        optimizer.zero_grad()
        # A sentence's odds are the sum of its pieces', and a comment's are nearly that.
        odds = (features @ new[:-1] + new[-1]).clamp(max=WIDEST_LOGIT).exp()
        logits = torch.full_like(labels, 1e-9).index_add(0, owners, odds).log()
        loss = binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
        loss = loss + _HOLD * (new - old)[:-1].square().sum()
        loss.backward()
        return loss

    optimizer.step(measure_loss)
    weight, bias = heads[WEIGHT].copy(), heads[BIAS].copy()
    weight[0], bias[0] = new.detach()[:-1], new.detach()[-1]
    heads.by_name |= {WEIGHT: weight, BIAS: bias}
    model.shims[0].from_bytes(heads.to_bytes())


def _read_labels(posts: Sequence[Post]) -> Tensor:
    return torch.tensor([is_toxic(post.toxicity or 0) for post in posts], dtype=torch.bool)


def _weigh(labels: Tensor, toxic_share: float) -> Tensor:
    """Return weights by which the toxic rows make up this share of their corpus."""
    own = labels.float().mean()
    return torch.where(labels, toxic_share / own, (1 - toxic_share) / (1 - own))


def _encode(model: BaseTagger, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
    """Return the features of all the texts' pieces, and the index of each piece's text."""
    features, counts = [], list[int]()
    with progress_bar("Encoding", len(texts), "comments") as bar:
        for some in minibatch(texts, _BATCH):
            pieces = model.split(some)
            features.append(torch.as_tensor(model.encoder.encode(pieces.for_encoder)[0]))
            counts.extend(np.diff(pieces.cuts))
            bar.update(len(some))
    return torch.cat(features), torch.repeat_interleave(torch.tensor(counts))
