"""A small encoder that needs no pretraining: hashed character n-grams, and convolutions."""

import zlib
from collections.abc import Sequence
from itertools import count

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from ...errors import require_range
from ...joined import Joined, owners_of, to_cuts
from ...words import split_words
from ..pieces import Pieces, pool_texts
from ..saving import make_shim
from .base import Encoded, not_called

_NGRAM_SIZES = (3, 4, 5)
_LONGEST_WORD = 30
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Each layer looks this far to either side.
_DILATIONS = (1, 2, 4)


@registry.architectures("spacy-gaosd.NgramEncoder.v1")
def build_ngram_encoder(rows: int = 68_000, width: int = 64, dropout: float = 0.1) -> Model:
    require_range("rows", rows, 16)
    require_range("width", width, 2)
    require_range("dropout", dropout, 0, 0.9)
    return NgramEncoder(_Network(rows, width, dropout))


class NgramEncoder(Model):
    """Its pieces are words."""

    fine_tuning_rate = 0.001

    def __init__(self, network: "_Network") -> None:
        # Saved in half precision, to keep the ready-made pipeline small.
        super().__init__("ngram_encoder", not_called, shims=[make_shim(network, torch.float16)])
        self.module = network

    def load_pretrained(self) -> None:
        pass

    def split(self, joined: Joined) -> Pieces:
        words, ranges = split_words(joined.text)
        numbers = dict(zip(dict.fromkeys(words), count(), strict=False))
        ids = np.fromiter(map(numbers.__getitem__, words), np.int64)
        return Pieces(joined, ids, joined.cuts(ranges), ranges, ranges, [*numbers])

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        self.module.train(is_train)
        features = self.module(pieces)
        return Encoded(features, pool_texts(features, pieces.cuts))


class _Network(nn.Module):
    def __init__(self, rows: int, width: int, dropout: float) -> None:
        super().__init__()
        self.table = nn.Parameter(0.1 * torch.randn(rows, width))
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(
            nn.Conv2d(width, width, (1, 3), padding=(0, step), dilation=(1, step))
            for step in _DILATIONS
        )
        self.dropout = dropout

    def forward(self, pieces: Pieces) -> Tensor:
        """Return features of shape (words, width)."""
        device, gap = self.table.device, max(_DILATIONS)
        hashes, starts = hash_words(pieces.vocabulary)
        rows = torch.as_tensor(
            (hashes % np.uint64(len(self.table))).astype(np.int64), device=device
        )
        vectors = functional.embedding_bag(rows, self.table, torch.as_tensor(starts, device=device))
        vectors = functional.dropout(self.norm(vectors), self.dropout, self.training)

        # The texts lie in one sequence, with empty places between them that stay at zero.
        places = np.arange(len(pieces.ids)) + gap * (1 + owners_of(pieces.cuts))
        length = len(pieces.ids) + gap * (len(pieces.cuts) + 1)
        # oneDNN compiles a kernel for each length, so only four between powers of two are used.
        step = 2 ** max(4, length.bit_length() - 3)
        ids = np.full(length + -length % step, len(vectors))
        ids[places] = pieces.ids
        is_word = torch.as_tensor(ids < len(vectors), device=device).to(vectors)
        hidden = functional.pad(vectors, (0, 0, 0, 1)).index_select(
            0, torch.as_tensor(ids, device=device)
        )
        # As an image of one row with its channels last, a convolution copies nothing.
        hidden = hidden[None, None].permute(0, 3, 1, 2)
        for layer in self.layers:
            hidden = torch.addcmul(hidden, layer(hidden).relu_(), is_word)
        return hidden[0, :, 0].T.index_select(0, torch.as_tensor(places, device=device))


def hash_words(words: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """Return the hashes of all words' features, and where each word's start.

    A word's features are its n-grams in lower case, itself twice over, and its letter case.
    """
    framed = [f" {word[:_LONGEST_WORD].lower()} " for word in words]
    cuts = to_cuts(list(map(len, framed)))
    letters = np.frombuffer("".join(framed).encode("utf-32-le"), np.uint32).astype(np.uint64)
    room = np.repeat(cuts[1:], np.diff(cuts)) - np.arange(len(letters))

    # A row for each letter: the n-grams that start there.
    hashes = np.zeros((len(letters), len(_NGRAM_SIZES)), np.uint64)
    rolling = np.zeros_like(letters)
    for size in range(1, max(_NGRAM_SIZES) + 1):
        rolling = (rolling + np.roll(letters, 1 - size)) * _MULTIPLIER
        if size in _NGRAM_SIZES:
            hashes[:, _NGRAM_SIZES.index(size)] = rolling
    is_used = room[:, None] >= np.array(_NGRAM_SIZES)

    # No n-gram starts at a word's closing space, which leaves that row for the other features.
    whole = np.array([zlib.crc32(word.encode()) for word in framed], np.uint64)
    case = np.array([1 + word.isupper() + 2 * word.istitle() for word in words], np.uint64)
    hashes[cuts[1:] - 1] = np.stack([whole, ~whole, case], 1) * _MULTIPLIER
    is_used[cuts[1:] - 1] = True
    return hashes[is_used] >> np.uint64(32), to_cuts(is_used.sum(1))[cuts[:-1]]
