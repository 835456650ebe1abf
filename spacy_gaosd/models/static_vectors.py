"""A frozen copy of a spaCy pipeline's word vectors, which is saved with the tagger."""

from typing import Any

import numpy as np
import spacy
import torch
from spacy.strings import hash_string  # type: ignore[attr-defined]
from torch import Tensor, nn
from torch.nn import functional

from ..errors import InputError, first_line
from .pieces import Pieces

# The commonest rows come first. Rarer words make poor neighbours, and cost time.
_NEIGHBOUR_ROWS = 50_000
_WORDS_AT_ONCE = 512


class StaticVectors(nn.Module):
    """Its buffers are empty until it reads the pipeline, or loads saved ones."""

    table: Tensor  # Rows of length 1.
    keys: Tensor  # Each word's hash, sorted.
    rows: Tensor  # The row of each key.

    def __init__(self, pipeline: str) -> None:
        super().__init__()
        self._pipeline = pipeline
        self.register_buffer("table", torch.zeros(0))
        for name in ("keys", "rows"):
            self.register_buffer(name, torch.zeros(0, dtype=torch.int64))

    def load_pretrained(self) -> None:
        if len(self.table):
            return
        try:
            vectors: Any = spacy.load(self._pipeline).vocab.vectors
        except OSError as error:
            raise InputError(
                f"Cannot load the vectors {self._pipeline!r}: {first_line(error)}"
            ) from error
        if not vectors.key2row:
            raise InputError(f"The pipeline {self._pipeline!r} has no table of word vectors.")
        self.table = functional.normalize(torch.as_tensor(vectors.data))
        self.keys, order = _as_keys(list(vectors.key2row)).sort()
        self.rows = torch.tensor(list(vectors.key2row.values()))[order]

    def find(self, words: Pieces) -> Tensor:
        """Each word's row, as it is written or else in lower case; -1 if it has none."""
        written, lower = (
            self._find([change(word) for word in words.vocabulary]) for change in (str, str.lower)
        )
        return torch.where(written >= 0, written, lower)

    def forward(self, rows: Tensor) -> Tensor:
        return self.table[rows] * (rows >= 0)[:, None]

    def nearest(self, rows: Tensor, count: int) -> Tensor:
        """The other rows with the highest cosine, of shape (words, count, width)."""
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

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        for name, buffer in self.named_buffers():
            buffer.resize_(state[prefix + name].shape)
        super()._load_from_state_dict(state, prefix, *rest)


def _as_keys(hashes: list[int]) -> Tensor:
    return torch.as_tensor(np.array(hashes, dtype=np.uint64).view(np.int64))
