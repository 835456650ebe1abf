"""Ragged arrays: several texts as one string, so that a batch needs one call and not one a text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .offsets import RangeArray

# Items `cuts[i]:cuts[i + 1]` belong to text i.
Cuts = NDArray[np.int64]


class RaggedText(NamedTuple):
    """A line break follows each text, so no word runs on into the next."""

    texts: Sequence[str]
    text: str
    starts: NDArray[np.int64]  # Of each text, and then the length of the whole.

    @classmethod
    def of(cls, texts: Sequence[str]) -> "RaggedText":
        return cls(texts, "\n".join([*texts, ""]), to_cuts([len(text) + 1 for text in texts]))

    def cuts(self, units: RangeArray) -> Cuts:
        return np.searchsorted(units[:, 0], self.starts)

    def owners(self, units: RangeArray) -> NDArray[np.int64]:
        return owners_of(self.cuts(units))

    def units_left(self, units: RangeArray) -> NDArray[np.int64]:
        """From each unit to its text's end, itself included."""
        return self.cuts(units)[1:][self.owners(units)] - np.arange(len(units))


def to_cuts(sizes: Sequence[int] | NDArray[np.int64]) -> Cuts:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def owners_of(cuts: Cuts) -> NDArray[np.int64]:
    """The text that each item belongs to."""
    return np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))
