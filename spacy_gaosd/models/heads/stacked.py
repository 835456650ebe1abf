"""Heads that rework each word's vector, and hand it to another head."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from spacy.util import registry
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from ...errors import require_range
from ...offsets import Range, RangeArray
from ..pieces import Pieces, pool_words, words_as_pieces
from ..static_vectors import StaticVectors
from .base import Head


@registry.architectures("spacy-gaosd.LSTMHead.v1")
def build_lstm_head(
    head: Head, width: int = 200, bidirectional: bool = True, dropout: float = 0.2
) -> Head:
    require_range("width", width, 1)
    require_range("dropout", dropout, 0, 0.9)
    return LSTMHead(head, width, bidirectional=bidirectional, dropout=dropout)


@registry.architectures("spacy-gaosd.NeighbourHead.v1")
def build_neighbour_head(head: Head, vectors: str, neighbours: int = 10, width: int = 256) -> Head:
    require_range("neighbours", neighbours, 1)
    require_range("width", width, 1)
    return NeighbourHead(head, StaticVectors(vectors), neighbours, width)


class StackedHead(Head):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head = head

    @abstractmethod
    def rework(self, vectors: Tensor, words: Pieces) -> Tensor:
        """Both the input and the output have a row for each word."""

    def units(self, pieces: Pieces) -> RangeArray:
        return pieces.by_word.wholes

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        words = words_as_pieces(pieces.joined, self.units(pieces))
        return self.head(self.rework(pool_words(features, pieces), words), words)

    def probabilities(self, logits: Tensor) -> Tensor:
        return self.head.probabilities(logits)

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        return self.head.loss(logits, units, gold)


class LSTMHead(StackedHead):
    def __init__(self, head: Head, width: int, *, bidirectional: bool, dropout: float) -> None:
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
    """SANER's: each word attends over its nearest static vectors, and a gate mixes that in."""

    def __init__(self, head: Head, vectors: StaticVectors, neighbours: int, width: int) -> None:
        super().__init__(head)
        self.vectors, self._count = vectors, neighbours
        self.own, self.others = nn.LazyLinear(width), nn.LazyLinear(width)
        self.gate = nn.Linear(2 * width, width)

    def rework(self, vectors: Tensor, words: Pieces) -> Tensor:
        rows = self.vectors.find(words)
        own, others = self.own(vectors), self.others(self.vectors.nearest(rows, self._count))
        weights = (torch.einsum("wd,wnd->wn", own, others) / own.shape[1] ** 0.5).softmax(1)
        attended = torch.einsum("wn,wnd->wd", weights, others) * (rows >= 0)[:, None]
        gate = self.gate(torch.cat([own, attended], 1)).sigmoid()
        return torch.cat([gate * own, (1 - gate) * attended], 1)
