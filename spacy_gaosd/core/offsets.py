"""Character ranges: half-open, in code points of the original text."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Range = tuple[int, int]
# Shape (n, 2). Starts and ends both never decrease.
RangeArray = NDArray[np.int64]


class Overlaps(NamedTuple):
    """Which parts (pieces, say) overlap each whole (words, say).

    `parts[starts[i]:starts[i + 1]]` overlap `wholes[i]`. Wholes with no part are left out.
    """

    wholes: RangeArray
    parts: NDArray[np.int64]
    starts: NDArray[np.int64]


def merge_ranges(ranges: Iterable[Range]) -> list[Range]:
    """Sort the ranges, join those that touch or overlap, and drop empty ones."""
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged


def ranges_from_offsets(offsets: Iterable[int]) -> list[Range]:
    return merge_ranges((offset, offset + 1) for offset in offsets)


def trim(text: str, start: int, end: int) -> Range:
    """Shrink a range until neither edge is white space. It may end up empty."""
    covered = text[start:end]
    start += len(covered) - len(covered.lstrip())
    return start, start + len(covered.strip())


def as_range_array(ranges: Iterable[Range]) -> RangeArray:
    return np.fromiter(chain.from_iterable(ranges), np.int64).reshape(-1, 2)


def ragged_arange(firsts: NDArray[np.int64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Concatenate `arange(firsts[i], firsts[i] + counts[i])` for every `i`."""
    return np.arange(counts.sum()) + np.repeat(firsts - (np.cumsum(counts) - counts), counts)


def overlap_bounds(
    wholes: RangeArray, parts: RangeArray
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return `first` and `stop` such that `parts[first[i]:stop[i]]` overlap `wholes[i]`."""
    first = np.searchsorted(parts[:, 1], wholes[:, 0], side="right")
    stop = np.searchsorted(parts[:, 0], wholes[:, 1], side="left")
    return first, np.maximum(first, stop)


def find_overlaps(wholes: RangeArray, parts: RangeArray) -> Overlaps:
    first, stop = overlap_bounds(wholes, parts)
    found = stop > first
    counts = (stop - first)[found]
    return Overlaps(wholes[found], ragged_arange(first[found], counts), np.cumsum(counts) - counts)


def overlapping_range(units: RangeArray, ranges: Iterable[Range]) -> NDArray[np.int64]:
    """Return the index of the first range that each unit overlaps, or -1 if there is none."""
    first, stop = overlap_bounds(units, as_range_array(ranges))
    return np.where(stop > first, first, -1)


def move_ranges(
    ranges: RangeArray, starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> RangeArray:
    """Map ranges in a rewritten text back to its original.

    The rewritten text's character `i` came from `starts[i]:ends[i]`. `starts` has one more item,
    the original's length.
    """
    first, stop = ranges.T
    moved_ends = np.maximum(starts[first], ends[np.maximum(stop, 1) - 1])
    return np.stack([starts[first], moved_ends], 1)
