"""A small encoder: hashed character n-grams, and convolutions."""

import zlib
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from thinc.api import Model

from ..core.errors import require_range
from ..core.pieces import Pieces
from ..core.ragged import Cuts, RaggedText, owners_of, to_cuts
from ..core.words import split_words
from .arrays import Arrays, Floats, highest_of_rows, mean_of_rows
from .base import not_called
from .hashing import MULTIPLIER, hash_ngrams

_NGRAM_SIZES = (3, 4, 5)
_LONGEST_WORD = 30
# Each layer looks this far to either side.
DILATIONS = (1, 2, 4)


class NgramEncoder(Model):
    """The NumPy n-gram encoder, whose pieces are words. It is saved in float16 to stay small."""

    def __init__(self, rows: int, width: int, dropout: float, mixers: int = 0) -> None:
        require_range("rows", rows, 16)
        require_range("width", width, 2)
        require_range("dropout", dropout, 0, 0.9)
        require_range("mixers", mixers, 0, len(DILATIONS))
        self.settings = {"rows": rows, "width": width, "dropout": dropout, "mixers": mixers}
        self.weights = Arrays(np.float16)
        super().__init__("ngram_encoder", not_called, shims=[self.weights])

    def split(self, joined: RaggedText) -> Pieces:
        return split_into_words(joined)

    def encode(self, pieces: Pieces) -> tuple[Floats, Floats]:
        """Return a vector for each word, and their mean for each text."""
        weights, table = self.weights, self.weights["table"]
        rows, starts = find_rows(pieces.vocabulary, len(table))
        vectors = self._normalise("norm", mean_of_rows(table[rows], np.append(starts, len(rows))))

        places, length = lay_out(pieces)
        hidden = np.zeros((length, table.shape[1]), np.float32)
        is_word = np.zeros((length, 1), bool)
        hidden[places], is_word[places] = vectors[pieces.ids], True
        for layer, step in enumerate(DILATIONS):
            before, own, after = weights[f"layers.{layer}.weight"][:, :, 0].T.copy()
            change = hidden @ own
            change[step:] += hidden[:-step] @ before
            change[:-step] += hidden[step:] @ after
            change += weights[f"layers.{layer}.bias"]
            np.add(hidden, np.maximum(change, 0, out=change), out=hidden, where=is_word)
            if f"mixers.{layer}.output.bias" in weights.by_name:
                hidden[places] += self._mix(f"mixers.{layer}", hidden[places], pieces.cuts)
        features = hidden[places]
        return features, mean_of_rows(features, pieces.cuts)

    def _mix(self, name: str, features: Floats, cuts: Cuts) -> Floats:
        """Return a change to each word's features, given the highest ones of its whole text."""
        normal = self._normalise(f"{name}.norm", features)
        hidden = self.weights.linear(f"{name}.word", normal)
        context = self.weights.linear(f"{name}.text", highest_of_rows(normal, cuts))
        hidden += np.repeat(context, np.diff(cuts), 0)
        return self.weights.linear(f"{name}.output", np.maximum(hidden, 0, out=hidden))

    def _normalise(self, name: str, rows: Floats) -> Floats:
        rows = rows - rows.mean(1, keepdims=True)
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1] + 1e-5)[:, None]
        return rows * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


def split_into_words(joined: RaggedText) -> Pieces:
    words, ranges = split_words(joined.text)
    numbers = dict(zip(dict.fromkeys(words), count(), strict=False))
    ids = np.fromiter(map(numbers.__getitem__, words), np.int64)
    return Pieces(joined, ids, joined.cuts(ranges), ranges, ranges, [*numbers])


def lay_out(pieces: Pieces) -> tuple[NDArray[np.int64], int]:
    """Return each word's position in one long sequence, and that sequence's length.

    Texts are separated by gaps that stay at zero, so that no convolution mixes two texts.
    """
    gap = max(DILATIONS)
    places = np.arange(len(pieces.ids)) + gap * (1 + owners_of(pieces.cuts))
    return places, len(pieces.ids) + gap * (len(pieces.cuts) + 1)


def find_rows(words: Sequence[str], n_rows: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the embedding rows of all words' features, and the index of each word's first."""
    hashes, starts = hash_words(words)
    return (hashes % np.uint64(n_rows)).astype(np.int64), starts


def hash_words(words: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """Return the hashes of all words' features, and the index of each word's first hash.

    A word's features are its lower-case n-grams, two hashes of the whole word, and its letter case.
    """
    framed = [f" {word[:_LONGEST_WORD].lower()} " for word in words]
    cuts = to_cuts(list(map(len, framed)))
    letters = np.frombuffer("".join(framed).encode("utf-32-le"), np.uint32).astype(np.uint64)
    room = np.repeat(cuts[1:], np.diff(cuts)) - np.arange(len(letters))

    # A row for each letter: the n-grams that start there.
    hashes = np.zeros((len(letters), len(_NGRAM_SIZES)), np.uint64)
    for size, rolling in hash_ngrams(letters, max(_NGRAM_SIZES)):
        if size in _NGRAM_SIZES:
            hashes[:, _NGRAM_SIZES.index(size)] = rolling
    is_used = room[:, None] >= np.array(_NGRAM_SIZES)

    # No n-gram starts at a word's closing space, which leaves that row for the other features.
    whole = np.array([zlib.crc32(word.encode()) for word in framed], np.uint64)
    case = np.array([1 + word.isupper() + 2 * word.istitle() for word in words], np.uint64)
    hashes[cuts[1:] - 1] = np.stack([whole, ~whole, case], 1) * MULTIPLIER
    is_used[cuts[1:] - 1] = True
    return hashes[is_used] >> np.uint64(32), to_cuts(is_used.sum(1))[cuts[:-1]]
