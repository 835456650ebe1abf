"""Several heads that learn apart, each on its own encoder's features, and vote on each word."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from ...offsets import Range, RangeArray
from ..pieces import Pieces
from .base import Head

# The median passes a threshold when most of the voters do.
VOTES = ("mean", "median")


class VoteHead(Head):
    def __init__(self, heads: Sequence[Head], vote: str) -> None:
        super().__init__()
        self.members = nn.ModuleList(heads)
        self._heads, self._vote = list(heads), vote
        self._widths: list[int] = []

    def units(self, pieces: Pieces) -> RangeArray:
        return self._heads[0].units(pieces)

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        shares = features.tensor_split(len(self._heads), 1)
        logits = [head(own, pieces) for head, own in zip(self._heads, shares, strict=True)]
        self._widths = [own.shape[1] for own in logits]
        return torch.cat(logits, 1)

    def probabilities(self, logits: Tensor) -> Tensor:
        votes = torch.stack([head.probabilities(own) for head, own in self._each(logits)], 1)
        if self._vote == "median":
            left_out = (len(self._heads) - 1) // 2
            votes = votes.sort(1).values[:, left_out : len(self._heads) - left_out]
        return votes.mean(1)

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        return torch.stack([head.loss(own, units, gold) for head, own in self._each(logits)]).mean()

    def _each(self, logits: Tensor) -> Iterator[tuple[Head, Tensor]]:
        return zip(self._heads, logits.split(self._widths, 1), strict=True)
