"""Skoltech's head: one logit for each piece, which is toxic if any of its characters is."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...core.offsets import Range, RangeArray, overlapping_range
from ...core.pieces import Pieces
from .base import Head


class PieceHead(Head):
    def __init__(self) -> None:
        super().__init__()
        self.output = nn.LazyLinear(1)

    def units(self, pieces: Pieces) -> RangeArray:
        return pieces.ranges

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        return self.output(features)

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits[:, 0].sigmoid()

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        toxic = torch.as_tensor(overlapping_range(units, gold) >= 0).to(logits)
        return functional.binary_cross_entropy_with_logits(logits[:, 0], toxic, reduction="sum")
