"""Ragged arrays, which join a batch's texts so that one call can process them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .offsets import RangeArray

# Cuts divide a flat array into groups, such as texts: group i has items `cuts[i]:cuts[i + 1]`.
Cuts = NDArray[np.int64]


class RaggedText(NamedTuple):
    """Texts joined into one string. A line break follows each, so that no word spans two."""

    texts: Sequence[str]
    text: str
    starts: NDArray[np.int64]  # Each text's offset, and then the length of the whole.

    @classmethod
    def of(cls, texts: Sequence[str]) -> "RaggedText":
        return cls(texts, "\n".join([*texts, ""]), to_cuts([len(text) + 1 for text in texts]))

    def cuts(self, units: RangeArray) -> Cuts:
        """Return the cuts that group these ranges by text."""
        return np.searchsorted(units[:, 0], self.starts)

    def owners(self, units: RangeArray) -> NDArray[np.int64]:
        """Return the index of the text that each range is in."""
        return owners_of(self.cuts(units))

    def units_left(self, units: RangeArray) -> NDArray[np.int64]:
        """Count the units from each one to the end of its text, itself included."""
        return self.cuts(units)[1:][self.owners(units)] - np.arange(len(units))


def to_cuts(sizes: Sequence[int] | NDArray[np.int64]) -> Cuts:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def owners_of(cuts: Cuts) -> NDArray[np.int64]:
    """Return the index of the group that each item belongs to, which is called its owner."""
    return np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))
