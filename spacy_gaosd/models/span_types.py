"""What kind of toxicity a span is, from one logit for each piece and type."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..joined import owners_of, to_cuts
from ..offsets import RangeArray, as_range_array, overlap_bounds
from ..posts import SPAN_TYPES, Mark


def type_loss(logits: Tensor, pieces: RangeArray, ratings: Sequence[Sequence[Mark]]) -> Tensor:
    """The mean rater's negative log-likelihood. Each mark counts once, however long it is."""
    marks = [mark for marks in ratings for mark in marks if mark.type]
    weights = np.zeros(logits.shape, dtype=np.float32)
    bounds = overlap_bounds(as_range_array(mark[:2] for mark in marks), pieces)
    for mark, first, stop in zip(marks, *bounds, strict=True):
        weights[first:stop, SPAN_TYPES.index(mark.type)] += 1 / max(1, stop - first) / len(ratings)
    return -(torch.as_tensor(weights).to(logits) * logits.log_softmax(-1)).sum()


def choose_types(logits: Tensor, pieces: RangeArray, ranges: RangeArray) -> list[str]:
    """For each range, the type with the most probability over its pieces."""
    first, stop = overlap_bounds(ranges, pieces)
    cuts = to_cuts(stop - first)
    owners = owners_of(cuts)
    inside = np.arange(len(owners)) + (first - cuts[:-1])[owners]
    totals = np.zeros((len(ranges), len(SPAN_TYPES)))
    np.add.at(totals, owners, logits.detach().cpu()[inside].softmax(-1).numpy())
    return [SPAN_TYPES[index] for index in totals.argmax(1)]
