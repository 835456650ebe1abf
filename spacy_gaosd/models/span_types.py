"""What kind of toxicity a span is, from one logit for each piece and type."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..offsets import Range, RangeArray, as_range_array, overlap_bounds
from ..posts import SPAN_TYPES, Mark


def type_loss(logits: Tensor, pieces: RangeArray, ratings: Sequence[Sequence[Mark]]) -> Tensor:
    """The mean rater's negative log-likelihood. Each mark counts once, however long it is."""
    marks = [mark for marks in ratings for mark in marks if mark.type]
    weights = np.zeros(logits.shape, dtype=np.float32)
    bounds = overlap_bounds(as_range_array(mark[:2] for mark in marks), pieces)
    for mark, first, stop in zip(marks, *bounds, strict=True):
        weights[first:stop, SPAN_TYPES.index(mark.type)] += 1 / max(1, stop - first) / len(ratings)
    return -(torch.as_tensor(weights).to(logits) * logits.log_softmax(-1)).sum()


def choose_types(logits: Tensor, pieces: RangeArray, ranges: Sequence[Range]) -> list[str]:
    if not ranges:
        return []
    probabilities = logits.detach().softmax(-1).cpu().numpy()
    bounds = zip(*overlap_bounds(as_range_array(ranges), pieces), strict=True)
    return [SPAN_TYPES[probabilities[first:stop].sum(0).argmax()] for first, stop in bounds]
