"""Overlapping windows over a text that is too long to encode at once."""

from typing import NamedTuple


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
