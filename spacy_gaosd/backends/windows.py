"""Overlapping windows over a text that is too long to encode at once."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.batching import batch_by_length, pad
from ..core.offsets import as_range_array, ragged_arange
from ..core.pieces import Pieces

_SHORTEST_PACKED_ROW = 64
# Ids and their mask, both of shape (rows, length).
Padded = tuple[NDArray[np.int64], NDArray[np.int64]]


class Window(NamedTuple):
    """A slice of a text's pieces. `start:end` is encoded, and `keep_start:keep_end` is used."""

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


class Layout(NamedTuple):
    """The batches to encode, and indices into their outputs once those are concatenated."""

    batches: list[Padded]
    places: NDArray[np.int64]  # The index of each piece.
    firsts: NDArray[np.int64]  # The index at which each text's first window starts.


class WindowReader(NamedTuple):
    """The settings that cut texts of any length into windows, and batch those by length."""

    before: list[int]  # The control tokens around each window.
    after: list[int]
    pad_id: int
    longest_input: int
    overlap: int
    batch_pieces: int

    def plan(self, pieces: Pieces, *, packed: bool = False) -> Layout:
        """Cut the texts into windows, and batch them.

        If `packed`, several windows share each row of one batch, and its mask numbers them from 1.
        """
        size = self.longest_input - len(self.before) - len(self.after)
        overlap = min(self.overlap, size // 2)
        rows: list[list[int]] = []
        ids, kept, first_rows = pieces.ids.tolist(), [], []
        for first, stop in pairwise(pieces.cuts.tolist()):
            first_rows.append(len(rows))
            for window in plan_windows(stop - first, size=size, overlap=overlap):
                own = ids[first + window.start : first + window.end]
                rows.append([*self.before, *own, *self.after] or [self.pad_id])
                shift = len(self.before) - window.start
                kept.append((window.keep_start + shift, window.keep_end + shift))

        batches, row_starts = self._pack(rows) if packed else self._sort(rows)
        keep_starts, keep_ends = as_range_array(kept).T
        places = ragged_arange(row_starts + keep_starts, keep_ends - keep_starts)
        return Layout(batches, places, row_starts[first_rows])

    def _sort(self, rows: list[list[int]]) -> tuple[list[Padded], NDArray[np.int64]]:
        batches, row_starts, done = [], np.zeros(len(rows), np.int64), 0
        for batch in batch_by_length(list(map(len, rows)), self.batch_pieces):
            batches.append(pad([rows[index] for index in batch], self.pad_id))
            row_starts[batch] = done + batches[-1][0].shape[1] * np.arange(len(batch))
            done += batches[-1][0].size
        return batches, row_starts

    def _pack(self, rows: list[list[int]]) -> tuple[list[Padded], NDArray[np.int64]]:
        """Pack the windows into shared rows: longest first, each into the first row with room."""
        sizes = np.array(list(map(len, rows)))
        length = max(_SHORTEST_PACKED_ROW, sizes.max())
        filled, row_starts = np.zeros((2, len(rows)), np.int64)
        for index in np.argsort(-sizes, kind="stable"):
            row = np.argmax(filled + sizes[index] <= length)
            row_starts[index] = row * length + filled[row]
            filled[row] += sizes[index]
        ids = np.full((np.count_nonzero(filled), length), self.pad_id)
        numbers, places = np.zeros_like(ids), ragged_arange(row_starts, sizes)
        ids.flat[places] = np.concatenate(rows)
        numbers.flat[places] = np.repeat(1 + np.arange(len(rows)), sizes)
        return [(ids, numbers)], row_starts
