"""Heads that rework each word's vector, and hand it to another head."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from ...core.errors import require_range
from ...core.offsets import Range, RangeArray
from ...core.pieces import Pieces
from ...models.encoders.base import pool_words
from ...models.heads.base import Head
from ...models.tagger import in_torch
from ..encoders.word_vectors import StaticVectors, words_as_pieces


class StackedHead(Head):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head: Head = in_torch(head)

    @abstractmethod
    def rework(self, vectors: Tensor, words: Pieces) -> Tensor:
        """Return new vectors for the inner head. Input and output both have a row for each word."""

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        words = words_as_pieces(pieces.joined, self.units(pieces))
        return self.head(self.rework(pool_words(features, pieces), words), words)

    def probabilities(self, logits: Tensor) -> Tensor:
        return self.head.probabilities(logits)

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        return self.head.loss(logits, units, gold)


class LSTMHead(StackedHead):
    """A head that runs an LSTM over each text's word vectors, before the inner head."""

    def __init__(self, head: Head, width: int, *, bidirectional: bool, dropout: float) -> None:
        require_range("width", width, 1)
        require_range("dropout", dropout, 0, 0.9)
        super().__init__(head)
        # torch has no lazy LSTM.
        self.input = nn.LazyLinear(width)
        self.lstm = nn.LSTM(width, width, bidirectional=bidirectional)
        self._dropout = dropout

    def rework(self, vectors: Tensor, words: Pieces) -> Tensor:
        inputs = self.input(vectors)
        if not len(inputs):
            return inputs.repeat(1, 1 + self.lstm.bidirectional)
        texts = inputs.split([size for size in np.diff(words.cuts).tolist() if size])
        packed = self.lstm(rnn.pack_sequence(list(texts), enforce_sorted=False))[0]
        outputs = torch.cat(rnn.unpack_sequence(packed))
        return functional.dropout(outputs, self._dropout, torch.is_grad_enabled())


class NeighbourHead(StackedHead):
    """SANER's head: each word attends over its nearest static vectors, and a gate mixes that in."""

    def __init__(self, head: Head, vectors: str, neighbours: int, width: int) -> None:
        require_range("neighbours", neighbours, 1)
        require_range("width", width, 1)
        super().__init__(head)
        self.vectors, self._count = StaticVectors(vectors), neighbours
        self.own, self.others = nn.LazyLinear(width), nn.LazyLinear(width)
        self.gate = nn.Linear(2 * width, width)

    def rework(self, vectors: Tensor, words: Pieces) -> Tensor:
        rows = self.vectors.find(words)
        own, others = self.own(vectors), self.others(self.vectors.nearest(rows, self._count))
        weights = (torch.einsum("wd,wnd->wn", own, others) / own.shape[1] ** 0.5).softmax(1)
        attended = torch.einsum("wn,wnd->wd", weights, others) * (rows >= 0)[:, None]
        gate = self.gate(torch.cat([own, attended], 1)).sigmoid()
        return torch.cat([gate * own, (1 - gate) * attended], 1)
