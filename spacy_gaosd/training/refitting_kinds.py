"""Refitting a student's scores for the kinds to people's labels, with its encoder frozen.

In the teacher's mix, any abuse raises every kind a little. People tell the kinds apart better.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.util import minibatch
from torch import Tensor
from torch.nn import functional

from ..backends.arrays import Arrays
from ..backends.heads import WIDEST_LOGIT
from ..backends.tagger import NumpyTagger
from ..core.errors import InputError
from ..core.posts import Post, is_toxic
from ..core.ragged import Cuts, to_cuts
from ..core.stats import evenly_spaced
from ..models.encoders.base import highest_rows, pool_texts
from ..pipeline.loading import find_tagger
from ..pipeline.perspective_scale import SCALE_KEY
from .calibrating import BIAS, WEIGHT
from .teacher.mixing import Table, label_of

# Profanity gains nothing from a refit, and people have labelled too few of the other kinds.
_KINDS = ("insult", "identity_attack")
# Each standard of labelling gets its own shift. These sources share Jigsaw's, and label all abuse.
_JIGSAW = ("news", "wikipedia")
# The most harmful comments to take from a source. It also gives half as many others.
_MOST_FROM_JIGSAW, _MOST_FROM_ANOTHER = 6000, 1000
_SHRINKAGE_OF_FEATURES, _SHRINKAGE_OF_LABELS, _SHRINKAGE_OF_SHIFTS = 0.01, 0.001, 0.0001
_STEPS = 80


class _Row(NamedTuple):
    text: str
    standard: str
    shares: list[float | None]  # For each kind, the share of raters who found it.


class _Encoded(NamedTuple):
    features: Tensor  # (pieces, width)
    sentences: Cuts  # The first piece of each sentence.
    texts: Cuts  # The first sentence of each text.

    def pool(self, logits: Tensor) -> Tensor:
        """Turn the pieces' logits into each text's, as the pipeline does."""
        sizes = torch.as_tensor(np.diff(self.sentences))[:, None]
        odds = pool_texts(logits.clamp(max=WIDEST_LOGIT).exp(), self.sentences) * sizes
        return highest_rows(odds.clamp(min=torch.finfo().tiny).log(), self.texts)


def refit_kinds(nlp: Language, table: Table, posts: Sequence[Post]) -> None:
    """Rewrite the kinds' rows of the last layer. `table` says which labels stand for each kind.

    As many of the comments score over 0.5 as before, so that a site's thresholds still suit.
    """
    model = find_tagger(nlp).model
    if not (isinstance(model, NumpyTagger) and model.settings.has_smooth_max):
        raise InputError("Only an n-gram or int8 student of the teacher can refit its kinds.")
    labels = model.settings.comment_labels
    kinds = [kind for kind in _KINDS if kind in table and kind in labels]
    if not (rows := _choose_rows(posts, table, kinds)):
        raise InputError("No comment has a label that the table lists for a kind.")

    heads = Arrays().from_bytes(model.shims[0].to_bytes())
    weight, bias = torch.tensor(heads[WEIGHT]), torch.tensor(heads[BIAS])
    encoded, places = _encode(model, [row.text for row in rows]), [*map(labels.index, kinds)]
    old = encoded.features @ weight.T + bias
    changes = _fit(encoded, old, places, rows)
    bias[places] += changes["labels"] @ bias
    weight[places] += changes["labels"] @ weight + changes["features"]

    shares_below = (encoded.pool(old[:, places]) <= 0).float().mean(0)
    new = encoded.pool(encoded.features @ weight[places].T + bias[places])
    bias[places] -= new.quantile(shares_below, 0).diagonal()
    heads.by_name |= {WEIGHT: weight.numpy(), BIAS: bias.numpy()}
    model.shims[0].from_bytes(heads.to_bytes())
    # The map to Perspective's scale was fitted to the old scores.
    nlp.meta.pop(SCALE_KEY, None)


def _choose_rows(posts: Sequence[Post], table: Table, kinds: Sequence[str]) -> list[_Row]:
    rows = []
    for source in dict.fromkeys(source for kind in kinds for source in table[kind]):
        heads = [table[kind].get(source, []) for kind in kinds]
        harmful: list[_Row] = []
        others: list[_Row] = []
        for post in posts:
            shares = [label_of(post, own) for own in heads]
            if any(share is not None for share in shares):
                group = harmful if is_toxic(max(post.cats.values())) else others
                group.append(_Row(post.text, "jigsaw" if source in _JIGSAW else source, shares))
        most = _MOST_FROM_JIGSAW if source in _JIGSAW else _MOST_FROM_ANOTHER
        rows += evenly_spaced(harmful, most) + evenly_spaced(others, most // 2)
    return rows


def _encode(model: NumpyTagger, texts: Sequence[str]) -> _Encoded:
    features, pieces_in_sentences, sentences_in_texts = [], [], []
    for some in minibatch(texts, 64):
        pieces = model.split(some)
        assert pieces.sentences
        features.append(model.encoder.encode(pieces.for_encoder)[0])
        pieces_in_sentences += np.diff(pieces.sentences.cuts).tolist()
        sentences_in_texts += np.diff(pieces.sentences.by_text).tolist()
    return _Encoded(
        torch.as_tensor(np.concatenate(features)),
        to_cuts(pieces_in_sentences),
        to_cuts(sentences_in_texts),
    )


def _fit(
    encoded: _Encoded, old: Tensor, places: list[int], rows: Sequence[_Row]
) -> Mapping[str, Tensor]:
    """Return the weights of what to add to each kind's logit: features, and the old logits."""
    standards, owners = np.unique([row.standard for row in rows], return_inverse=True)
    shares = torch.as_tensor(np.array([row.shares for row in rows], np.float32))
    says = functional.normalize((~shares.isnan()).float(), p=1, dim=0)
    by_feature, by_label, shifts = fitted = [
        torch.zeros(len(places), width, requires_grad=True)
        for width in (encoded.features.shape[1], old.shape[1], len(standards))
    ]
    optimizer = torch.optim.LBFGS(fitted, max_iter=_STEPS, line_search_fn="strong_wolfe")

    def measure_loss() -> Tensor:
        optimizer.zero_grad()
        pieces = old[:, places] + old @ by_label.T + encoded.features @ by_feature.T
        loss = functional.binary_cross_entropy_with_logits(
            encoded.pool(pieces) + shifts.T[owners], shares.nan_to_num(), says, reduction="sum"
        )
        loss += _SHRINKAGE_OF_FEATURES * by_feature.square().sum()
        loss += _SHRINKAGE_OF_LABELS * by_label.square().sum()
        loss += _SHRINKAGE_OF_SHIFTS * shifts.square().sum()
        loss.backward()
        return loss

    optimizer.step(measure_loss)
    return {"features": by_feature.detach(), "labels": by_label.detach()}
