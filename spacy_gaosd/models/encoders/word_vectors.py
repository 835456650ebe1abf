"""Encoders that give each word one vector, whatever is around it."""

import zlib

import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ...errors import require_range
from ...joined import Joined
from ...words import find_words
from ..pieces import Pieces, pool_texts, words_as_pieces
from ..saving import make_shim
from ..static_vectors import StaticVectors
from .base import Encoded, not_called


@registry.architectures("spacy-gaosd.WordEncoder.v1")
def build_word_encoder(rows: int = 100_000, width: int = 100) -> Model:
    require_range("rows", rows, 1)
    require_range("width", width, 1)
    return WordVectors(_Learnt(rows, width))


@registry.architectures("spacy-gaosd.StaticEncoder.v1")
def build_static_encoder(vectors: str) -> Model:
    return WordVectors(_Static(vectors))


class WordVectors(Model):
    fine_tuning_rate = 0.001

    def __init__(self, network: nn.Module) -> None:
        super().__init__("word_vectors", not_called, shims=[make_shim(network)])
        self.module = network

    def load_pretrained(self) -> None:
        pass

    def split(self, joined: Joined) -> Pieces:
        return words_as_pieces(joined, find_words(joined.text))

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        features = self.module(pieces)
        return Encoded(features, pool_texts(features, pieces.cuts))


class _Learnt(nn.Module):
    """A word's row is its hash in lower case, so there is no vocabulary to build."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        # Small, so that a word which training never saw is near zero.
        self.table = nn.Parameter(0.01 * torch.randn(rows, width))

    def forward(self, words: Pieces) -> Tensor:
        rows = [zlib.crc32(word.lower().encode()) % len(self.table) for word in words.vocabulary]
        return self.table.index_select(0, torch.tensor(rows, device=self.table.device).long())


class _Static(nn.Module):
    def __init__(self, pipeline: str) -> None:
        super().__init__()
        self.vectors = StaticVectors(pipeline)

    def forward(self, words: Pieces) -> Tensor:
        features = self.vectors(self.vectors.find(words))
        # The next layer starts out expecting entries of about 1.
        return features * features.shape[1] ** 0.5
