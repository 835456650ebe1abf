"""The tagger's loss: spans, their types, and the comment as a whole."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..backends.base import TaggerSettings
from ..core.errors import require_range
from ..core.offsets import RangeArray, as_range_array, overlap_bounds
from ..core.pieces import Pieces
from ..core.posts import SPAN_TYPES, Mark, Post
from ..core.results import TOXIC
from ..core.words import snap_to_words
from .heads.base import Head

# The least weight of the kinds' loss. On a clean text, their five zeros only repeat `toxic`.
_KIND_SHARE_WHEN_CLEAN = 0.2


class Logits(NamedTuple):
    units: Tensor  # (units, classes)
    types: Tensor  # (pieces, types)
    comments: Tensor  # (texts, labels)


def joint_loss(
    settings: TaggerSettings, head: Head, pieces: Pieces, logits: Logits, golds: Sequence[Post]
) -> Tensor:
    """Return the sum of the span, type and comment losses, divided by the number of units."""
    joined, units, terms = pieces.joined, head.units(pieces), []
    all_cuts = joined.cuts(units), joined.cuts(pieces.words), pieces.cuts
    for index, gold in enumerate(golds):
        own_units, own_words, own_pieces = (slice(*cuts[index : index + 2]) for cuts in all_cuts)
        start, opinions = joined.starts[index], gold.opinions
        for ranges in opinions:
            # A gold range counts as the words that it touches.
            snapped = snap_to_words(pieces.words[own_words] - start, ranges)
            loss = head.loss(logits.units[own_units], units[own_units] - start, snapped)
            terms.append(gold.weight * loss / len(opinions))
        if gold.ratings:
            loss = type_loss(
                logits.types[own_pieces], pieces.ranges[own_pieces] - start, gold.ratings
            )
            terms.append(gold.weight * settings.type_weight * loss)
    terms.append(settings.comment_weight * comment_loss(settings, logits.comments, golds))
    return torch.stack(terms).sum() / max(1, len(logits.units))


def comment_loss(settings: TaggerSettings, logits: Tensor, golds: Sequence[Post]) -> Tensor:
    """Return the summed cross-entropy of the comments' labels, skipping any that a post lacks."""
    targets, weights = np.zeros((2, *logits.shape), np.float32)
    for row, gold in enumerate(golds):
        labels = {**gold.cats, TOXIC: gold.toxicity}
        kind_share = max(_KIND_SHARE_WHEN_CLEAN, gold.toxicity or 0)
        for column, name in enumerate(settings.comment_labels):
            if (label := labels.get(name)) is not None:
                require_range(f"doc.cats[{name!r}]", label, 0, 1)
                share = kind_share if settings.reads_sentences and name != TOXIC else 1
                targets[row, column], weights[row, column] = label, gold.weight * share
    wanted, shares = (torch.as_tensor(one).to(logits) for one in (targets, weights))
    return functional.binary_cross_entropy_with_logits(logits, wanted, shares, reduction="sum")


def type_loss(logits: Tensor, pieces: RangeArray, ratings: Sequence[Sequence[Mark]]) -> Tensor:
    """Return the span types' cross-entropy, averaged over raters. Long marks weigh no more."""
    known = SPAN_TYPES[: logits.shape[1]]
    marks = [mark for marks in ratings for mark in marks if mark.type in known]
    weights = np.zeros(logits.shape, dtype=np.float32)
    bounds = overlap_bounds(as_range_array(mark[:2] for mark in marks), pieces)
    for mark, first, stop in zip(marks, *bounds, strict=True):
        weights[first:stop, SPAN_TYPES.index(mark.type)] += 1 / max(1, stop - first) / len(ratings)
    return -(torch.as_tensor(weights).to(logits) * logits.log_softmax(-1)).sum()
