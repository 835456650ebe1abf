"""Encoders that give each word one vector, whatever is around it."""

import zlib
from typing import Any

import numpy as np
import spacy
import torch
from spacy.strings import hash_string  # type: ignore[attr-defined]
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from ...backends.base import not_called
from ...core.errors import InputError, loading, require_range
from ...core.offsets import RangeArray
from ...core.pieces import Pieces
from ...core.ragged import RaggedText
from ...core.words import find_words
from ...models.encoders.base import Encoded, pool_texts
from ...models.saving import make_shim

# The commonest rows come first. Rarer words make poor neighbours, and cost time.
_NEIGHBOUR_ROWS = 50_000
_WORDS_AT_ONCE = 512


class StaticVectors(nn.Module):
    """A frozen copy of a spaCy pipeline's vectors. It is empty until it reads or loads them."""

    table: Tensor  # Rows of length 1.
    keys: Tensor  # Each word's hash, sorted.
    rows: Tensor  # The row of each key.

    def __init__(self, pipeline: str) -> None:
        super().__init__()
        self._pipeline = pipeline
        self.register_buffer("table", torch.zeros(0))
        for name in ("keys", "rows"):
            self.register_buffer(name, torch.zeros(0, dtype=torch.int64))
        self.register_load_state_dict_pre_hook(_make_room)

    def load_pretrained(self) -> None:
        if len(self.table):
            return
        with loading(f"vectors {self._pipeline!r}"):
            vectors: Any = spacy.load(self._pipeline).vocab.vectors
        if not vectors.key2row:
            raise InputError(f"The pipeline {self._pipeline!r} has no table of word vectors.")
        self.table = functional.normalize(torch.as_tensor(vectors.data))
        self.keys, order = _as_keys(list(vectors.key2row)).sort()
        self.rows = torch.tensor(list(vectors.key2row.values()))[order]

    def find(self, words: Pieces) -> Tensor:
        """Return each word's row, as it is written or else in lower case, or -1 if it has none."""
        written, lower = (
            self._find([change(word) for word in words.vocabulary]) for change in (str, str.lower)
        )
        return torch.where(written >= 0, written, lower)

    def forward(self, rows: Tensor) -> Tensor:
        return self.table[rows] * (rows >= 0)[:, None]

    def nearest(self, rows: Tensor, count: int) -> Tensor:
        """Return each row's nearest other vectors by cosine, with shape (words, count, width)."""
        distinct, places = rows.unique(return_inverse=True)
        candidates, found = self.table[:_NEIGHBOUR_ROWS], []
        for some in distinct.split(_WORDS_AT_ONCE):
            is_itself = some[:, None] == torch.arange(len(candidates), device=some.device)
            cosines = (self.table[some] @ candidates.T).masked_fill_(is_itself, -2)
            found.append(cosines.topk(min(count, len(candidates) - 1)).indices)
        return self.table[torch.cat(found)[places]]

    def _find(self, words: list[str]) -> Tensor:
        keys = _as_keys(list(map(hash_string, words))).to(self.keys)
        places = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        return torch.where(self.keys[places] == keys, self.rows[places], -1)


def _make_room(module: nn.Module, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    for name, buffer in module.named_buffers():
        buffer.resize_(state[prefix + name].shape)


def _as_keys(hashes: list[int]) -> Tensor:
    return torch.as_tensor(np.array(hashes, dtype=np.uint64).view(np.int64))


class WordVectors(Model):
    """An encoder whose pieces are whole words, and whose vectors come from `network`."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__("word_vectors", not_called, shims=[make_shim(network)])
        self.module = network

    def load_pretrained(self) -> None:
        pass

    def split(self, joined: RaggedText) -> Pieces:
        return words_as_pieces(joined, find_words(joined.text))

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        features = self.module(pieces)
        return Encoded(features, pool_texts(features, pieces.cuts))


class LearntVectors(nn.Module):
    """Trainable word vectors, indexed by a hash of the lower-cased word, with no vocabulary."""

    def __init__(self, rows: int, width: int) -> None:
        require_range("rows", rows, 1)
        require_range("width", width, 1)
        super().__init__()
        # Small, so that a word which training never saw is near zero.
        self.table = nn.Parameter(0.01 * torch.randn(rows, width))

    def forward(self, words: Pieces) -> Tensor:
        rows = [zlib.crc32(word.lower().encode()) % len(self.table) for word in words.vocabulary]
        return self.table.index_select(0, torch.tensor(rows, device=self.table.device).long())


class FrozenVectors(nn.Module):
    def __init__(self, pipeline: str) -> None:
        super().__init__()
        self.vectors = StaticVectors(pipeline)

    def forward(self, words: Pieces) -> Tensor:
        features = self.vectors(self.vectors.find(words))
        # The next layer starts out expecting entries of about 1.
        return features * features.shape[1] ** 0.5


def words_as_pieces(joined: RaggedText, words: RangeArray) -> Pieces:
    """Return `Pieces` with one piece a word. Its vocabulary is the words in order, with repeats."""
    spellings = [joined.text[start:end] for start, end in words.tolist()]
    return Pieces(joined, np.arange(len(words)), joined.cuts(words), words, words, spellings)
