"""Overlapping windows over a text that is too long to encode at once."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from ...batching import batch_by_length, pad
from ...joined import owners_of, to_cuts
from ...offsets import as_range_array
from ..pieces import Pieces
from .base import Encoded

# From ids and their mask, both of shape (rows, length), to features (rows, length, width).
Run = Callable[[Tensor, Tensor], Tensor]


class Window(NamedTuple):
    """The encoder reads pieces `start:end`, and its features for the `keep` part are used."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def plan_windows(n_pieces: int, *, size: int, overlap: int) -> list[Window]:
    """Cover the pieces so that each is kept once, with half the overlap as context either side."""
    starts = range(0, max(n_pieces - overlap, 1), size - overlap)
    cuts = [0, *(start + overlap // 2 for start in starts[1:]), n_pieces]
    return [
        Window(start, min(start + size, n_pieces), cuts[index], cuts[index + 1])
        for index, start in enumerate(starts)
    ]


class WindowReader(NamedTuple):
    """Runs a transformer over texts of any length, in batches of windows of similar length."""

    before: list[int]  # The control tokens around each window.
    after: list[int]
    pad_id: int
    longest_input: int
    overlap: int
    batch_pieces: int

    def encode(
        self,
        pieces: Pieces,
        run: Run,
        *,
        is_train: bool,
        map_batches: Callable[..., Iterator[Tensor]] = map,
    ) -> Encoded:
        size = self.longest_input - len(self.before) - len(self.after)
        rows: list[list[int]] = []
        ids, kept, first_rows = pieces.ids.tolist(), [], []
        for first, stop in pairwise(pieces.cuts.tolist()):
            first_rows.append(len(rows))
            for window in plan_windows(
                stop - first, size=size, overlap=min(self.overlap, size // 2)
            ):
                own = ids[first + window.start : first + window.end]
                rows.append([*self.before, *own, *self.after] or [self.pad_id])
                shift = len(self.before) - window.start
                kept.append((window.keep_start + shift, window.keep_end + shift))

        batches = batch_by_length(list(map(len, rows)), self.batch_pieces)
        if is_train and len(batches) > 2:
            # A very long post would hold every window's activations until its backward pass.
            run = partial(checkpoint, run, use_reentrant=False)

        def read(batch: list[int]) -> Tensor:
            return run(*pad([rows[index] for index in batch], self.pad_id, torch.device("cpu")))

        outputs, row_starts, done = [], np.zeros(len(rows), np.int64), 0
        for batch, hidden in zip(batches, map_batches(read, batches), strict=True):
            row_starts[batch] = done + hidden.shape[1] * np.arange(len(batch))
            outputs.append(hidden.flatten(0, 1))
            done += len(outputs[-1])

        flat, (keep_starts, keep_ends) = torch.cat(outputs), as_range_array(kept).T
        cuts = to_cuts(keep_ends - keep_starts)
        places = np.arange(cuts[-1]) + (row_starts + keep_starts - cuts[:-1])[owners_of(cuts)]
        features = flat.index_select(0, torch.as_tensor(places, device=flat.device))
        return Encoded(features.float(), flat[row_starts[first_rows]].float())
