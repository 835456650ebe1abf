"""A linear model of character n-grams, which knows the slang that a small encoder cannot learn."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.arrays import Floats
from ...backends.hashing import hash_ngrams
from ...core.ragged import owners_of, to_cuts
from ...core.words import comparable, split_words

_BITS = 21
ROWS = 2**_BITS
_LONGEST_NGRAM = 5
# Added to a line's count of n-grams, so that one short word does not vote like a whole sentence.
_DAMPING = 30


class Ngrams(NamedTuple):
    """A sparse matrix with an entry for each distinct n-gram of each line."""

    values: Floats
    lines: NDArray[np.int64]
    rows: NDArray[np.int64]


class NgramVote(NamedTuple):
    """A linear classifier over hashed character n-grams. Its weights are `steps * step`."""

    steps: NDArray[np.int8]  # One for each row.
    step: float

    @classmethod
    def of(cls, weights: NDArray) -> "NgramVote":
        step = float(np.abs(weights).max()) / 127 or 1.0
        return cls((weights / step).round().astype(np.int8), step)

    def __call__(self, lines: Sequence[str]) -> NDArray[np.floating]:
        """Return the toxic logit of each line. The lines must come from `to_line`."""
        values, owners, rows = find_ngrams(lines)
        return self.step * np.bincount(owners, values * self.steps[rows], len(lines))

    def on_texts(self, texts: Iterable[str]) -> list[float]:
        return self([text_to_line(text) for text in texts]).tolist()


def to_line(words: Iterable[str]) -> str:
    """Normalise the words, and join them with a space between them and at each end."""
    return " ".join(["", *map(comparable, words), ""])


def text_to_line(text: str) -> str:
    return to_line(split_words(text)[0])


def find_ngrams(lines: Sequence[str]) -> Ngrams:
    cuts = to_cuts(list(map(len, lines)))
    data = "".join(lines).encode("utf-32-le", "replace")
    letters, owners = np.frombuffer(data, np.uint32).astype(np.uint64), owners_of(cuts)
    room = cuts[1:][owners] - np.arange(len(letters))
    keys = []
    for size, rolling in hash_ngrams(letters, _LONGEST_NGRAM):
        hashes = (rolling >> np.uint64(64 - _BITS)).astype(np.int64)
        keys.append((owners * ROWS + hashes)[room >= size])
    ordered = np.sort(np.concatenate(keys))
    own, rows = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], ROWS)
    sizes = np.bincount(own, minlength=len(lines))
    return Ngrams(((sizes + _DAMPING) ** -0.5).astype(np.float32)[own], own, rows)
