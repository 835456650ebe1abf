"""Batches of similar length, so that little work goes into padding."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

# Enough to spread the overhead of each call, and few enough that the features use little memory.
_CHARACTERS_AT_ONCE = 60_000
_MAX_PADDING_SHARE = 1 / 8

Output = TypeVar("Output")


def batch_by_length(lengths: Sequence[int], budget: int) -> list[list[int]]:
    """Group indices, shortest first, so that each padded batch has at most `budget` pieces.

    An item over the budget is a batch by itself. A batch also ends early if the next item is so
    long that the others would need too much padding.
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


def pad(rows: Sequence[Sequence[int]], pad_id: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the padded ids and their attention mask, both of shape (rows, longest row)."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad_id, np.int64)
    ids[mask] = list(chain.from_iterable(rows))
    return ids, mask.astype(np.int64)


def map_in_batches(
    function: Callable[[list[str]], Sequence[Output]], texts: Sequence[str]
) -> list[Output]:
    """Call `function` on batches of texts of similar length. Return outputs in input order."""
    outputs: dict[int, Output] = {}
    for batch in batch_by_length([len(text) + 1 for text in texts], _CHARACTERS_AT_ONCE):
        outputs.update(zip(batch, function([texts[index] for index in batch]), strict=True))
    return [outputs[index] for index in range(len(texts))]
