"""Batches of similar length, so that little work goes into padding."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

_MAX_PADDING_SHARE = 1 / 8


def batch_by_length(lengths: Sequence[int], budget: int) -> list[list[int]]:
    """Group indices, shortest first, so that each padded batch has at most `budget` pieces.

    An item over the budget is a batch by itself. A batch also ends early when the next item
    would make the others pay for its length.
    """
    batches: list[list[int]] = []
    real = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        padded = length * (len(batches[-1]) + 1) if batches else 0
        if not batches or padded > budget or padded - real - length > budget * _MAX_PADDING_SHARE:
            batches.append([])
            real = 0
        batches[-1].append(index)
        real += length
    return batches


def shuffled_batches(lengths: Sequence[int], budget: int) -> list[list[int]]:
    """Like `batch_by_length`, with ties and the order of batches drawn from torch's seed."""
    order = torch.randperm(len(lengths)).tolist()
    batches = batch_by_length([lengths[index] for index in order], budget)
    return [[order[i] for i in batches[place]] for place in torch.randperm(len(batches)).tolist()]


def pad(rows: Sequence[Sequence[int]], pad_id: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return ids and a mask of the real ones, both of shape (rows, longest row)."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad_id, np.int64)
    ids[mask] = list(chain.from_iterable(rows))
    return torch.as_tensor(ids, device=device), torch.as_tensor(mask, device=device)
