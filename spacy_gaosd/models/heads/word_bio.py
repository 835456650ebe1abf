"""GAOSD's head: the mean of each word's pieces, two feed-forward layers, BIO tags."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ...core.offsets import Range, RangeArray, overlapping_range
from ...core.pieces import Pieces
from ..encoders.base import pool_words
from .base import Head

OUTSIDE, BEGIN, INSIDE = range(3)


class WordBIOHead(Head):
    def __init__(self, hidden_width: int) -> None:
        super().__init__()
        self.hidden = nn.LazyLinear(hidden_width)
        self.output = nn.Linear(hidden_width, 3)

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        return self.output(self.hidden(pool_words(features, pieces)).relu())

    def probabilities(self, logits: Tensor) -> Tensor:
        return 1 - logits.softmax(-1)[:, OUTSIDE]

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        tags = torch.as_tensor(bio_tags(units, gold), device=logits.device)
        return functional.cross_entropy(logits, tags, reduction="sum")


def bio_tags(words: RangeArray, gold: Sequence[Range]) -> NDArray[np.int64]:
    span = overlapping_range(words, gold)
    continues = np.diff(span, prepend=-1) == 0
    return np.where(span < 0, OUTSIDE, np.where(continues, INSIDE, BEGIN))
