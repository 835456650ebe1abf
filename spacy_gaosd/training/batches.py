"""Dividing an epoch's posts into batches, in random order."""

from collections.abc import Sequence

import numpy as np
import torch

from ..core.batching import batch_by_length


def shuffled_batches(lengths: Sequence[int], budget: int) -> list[list[int]]:
    """Batch like `batch_by_length`, but use torch's seed to break ties and shuffle the batches."""
    order = torch.randperm(len(lengths)).tolist()
    batches = batch_by_length([lengths[index] for index in order], budget)
    return [[order[i] for i in batches[place]] for place in torch.randperm(len(batches)).tolist()]


def counted_batches(lengths: Sequence[int], count: int) -> list[list[int]]:
    """Return `count` shuffled batches of about equal total length, or fewer if items run out."""
    order = sorted(torch.randperm(len(lengths)).tolist(), key=lengths.__getitem__)
    ends, count = np.cumsum([lengths[index] for index in order]), min(count, len(order))
    places = np.arange(1, count)
    cuts = np.searchsorted(ends, ends[-1] * places / count, side="right")
    # An item that is longer than a batch's share must not leave another batch empty.
    cuts = np.minimum(np.maximum.accumulate(cuts - places).clip(0), len(order) - count) + places
    batches = np.split(np.array(order), cuts)
    return [batches[place].tolist() for place in torch.randperm(count).tolist()]
