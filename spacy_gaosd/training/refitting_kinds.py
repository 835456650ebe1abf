"""Refitting a student's scores for the kinds to people's labels, with its encoder frozen.

In the teacher's mix, any abuse raises every kind a little. People tell the kinds apart better.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from torch import Tensor
from torch.nn import functional

from ..core.errors import InputError
from ..core.posts import Post, is_toxic
from ..core.stats import evenly_spaced
from ..models.encoders.base import highest_rows
from ..pipeline.loading import find_tagger
from .last_layer import Encoded, encode_texts, minimise, read_last_layer, sum_odds, write_last_layer
from .teacher.mixing import Table, label_of

# Profanity gains nothing from a refit, and people have labelled too few of the other kinds.
_KINDS = ("insult", "identity_attack")
# Each standard of labelling gets its own shift. These sources share Jigsaw's, and label all abuse.
_JIGSAW = ("news", "wikipedia")
# The most harmful comments to take from a source. It also gives half as many others.
_MOST_FROM = {"news": 6000, "wikipedia": 6000, "written": 6000}
_MOST_FROM_ANOTHER = 1000
_SHRINKAGE_OF_FEATURES, _SHRINKAGE_OF_LABELS, _SHRINKAGE_OF_SHIFTS = 0.01, 0.001, 0.0001
_STEPS = 80


class _Row(NamedTuple):
    text: str
    standard: str
    shares: list[float | None]  # For each kind, the share of raters who found it.


def refit_kinds(nlp: Language, table: Table, posts: Sequence[Post]) -> None:
    """Rewrite the kinds' rows of the last layer. `table` says which labels stand for each kind.

    No source has fewer comments that score over 0.5 than before, so that no site misses more.
    """
    labels = find_tagger(nlp).comment_labels
    # Written sentences have the kinds' own names. Without them, the fit would forget rare slurs.
    table = {kind: {**table.get(kind, {}), "written": [kind]} for kind in _KINDS if kind in labels}
    given = {name for post in posts for name in post.cats}
    kinds = [kind for kind, heads in table.items() if given.intersection(chain(*heads.values()))]
    if not (rows := _choose_rows(posts, table, kinds)):
        raise InputError("No comment has a label for a kind, by its own name or the table's.")

    encoded, places = encode_texts(nlp, [row.text for row in rows]), [*map(labels.index, kinds)]
    weight, bias = map(torch.tensor, read_last_layer(nlp))
    old = encoded.features @ weight.T + bias
    by_feature, by_label = _fit(encoded, old, places, rows)
    bias[places] += by_label @ bias
    weight[places] += by_label @ weight + by_feature

    before = _pool(old[:, places], encoded)
    after = _pool(encoded.features @ weight[places].T + bias[places], encoded)
    bias[places] += _find_least_shift(before, after, rows)
    write_last_layer(nlp, weight.numpy(), bias.numpy())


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
        most = _MOST_FROM.get(source, _MOST_FROM_ANOTHER)
        rows += evenly_spaced(harmful, most) + evenly_spaced(others, most // 2)
    return rows


def _pool(logits: Tensor, encoded: Encoded) -> Tensor:
    """Turn the pieces' logits into each text's, as the pipeline does."""
    return highest_rows(sum_odds(logits, encoded.sentences), encoded.texts)


def _find_least_shift(before: Tensor, after: Tensor, rows: Sequence[_Row]) -> Tensor:
    """Return each kind's least shift that leaves every standard as many positive logits."""
    standards = np.array([row.standard for row in rows])
    shifts = [
        -after[own].quantile((before[own] <= 0).float().mean(0), 0).diagonal()
        for own in np.unique(standards)[:, None] == standards
    ]
    return torch.stack(shifts).amax(0)


def _fit(
    encoded: Encoded, old: Tensor, places: list[int], rows: Sequence[_Row]
) -> tuple[Tensor, Tensor]:
    """Return the weights of what to add to each kind's logit: features, and the old logits."""
    standards, owners = np.unique([row.standard for row in rows], return_inverse=True)
    shares = torch.as_tensor(np.array([row.shares for row in rows], np.float32))
    targets, says = shares.nan_to_num(), functional.normalize((~shares.isnan()).float(), 1, 0)
    by_feature, by_label, shifts = fitted = [
        torch.zeros(len(places), width, requires_grad=True)
        for width in (encoded.features.shape[1], old.shape[1], len(standards))
    ]

    def measure_loss() -> Tensor:
        pieces = old[:, places] + old @ by_label.T + encoded.features @ by_feature.T
        logits = _pool(pieces, encoded) + shifts.T[owners]
        return (
            functional.binary_cross_entropy_with_logits(logits, targets, says, reduction="sum")
            + _SHRINKAGE_OF_FEATURES * by_feature.square().sum()
            + _SHRINKAGE_OF_LABELS * by_label.square().sum()
            + _SHRINKAGE_OF_SHIFTS * shifts.square().sum()
        )

    minimise(measure_loss, fitted, _STEPS)
    return by_feature.detach(), by_label.detach()
