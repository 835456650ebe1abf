"""Start and end pointers, as in reading comprehension, for any number of spans."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...core.offsets import Range, RangeArray, overlapping_range
from ...core.pieces import Pieces
from ...core.ragged import Cuts
from ...models.encoders.base import pool_words
from ...models.heads.base import Head

_BETWEEN_TEXTS = -100.0


class PointerHead(Head):
    """A head with three outputs for each word: a start logit, an end logit and its log-score."""

    def __init__(self) -> None:
        super().__init__()
        self.output = nn.LazyLinear(2)

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        edges = self.output(pool_words(features, pieces))
        scores = score_words(edges, pieces.joined.cuts(self.units(pieces)))
        return torch.cat([edges, scores[:, None]], 1)

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits[:, 2].exp()

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        span = overlapping_range(units, gold)
        changes = np.stack([np.diff(span, prepend=-1), np.diff(span, append=-1)], 1) != 0
        edges = torch.as_tensor(changes & (span >= 0)[:, None]).to(logits)
        return functional.binary_cross_entropy_with_logits(logits[:, :2], edges, reduction="sum")


def score_words(edges: Tensor, cuts: Cuts) -> Tensor:
    """Return the log-score of the likeliest span over each word.

    A span needs a start, an end and no edge between. Its start and end are nearly one event, so
    its score is the square root of the product of those probabilities.
    """
    starts, ends = functional.logsigmoid(edges.double()).T
    no_starts, no_ends = functional.logsigmoid(-edges.double()).T
    is_first = torch.as_tensor(np.isin(np.arange(len(edges)), cuts), device=edges.device)
    # The running cost of stepping from one word into the next.
    walked = torch.where(is_first, _BETWEEN_TEXTS, no_ends.roll(1) + no_starts).cumsum(0)
    best_start = (starts - walked).cummax(0).values
    best_end = (ends + walked).flip(0).cummax(0).values.flip(0)
    return ((best_start + best_end) / 2).clamp(max=0).to(edges)
