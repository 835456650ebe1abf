"""A head that tells `idiot` from `drunk idiot`, as SemEval's gold does.

A span is gold there if half of the raters drew that very span. Words that they all marked, but
with different edges, are not.
"""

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

# A word's first two classes. Class 1 + n says that a span of n words starts at it.
NO_START, TOO_LONG = range(2)
_IMPOSSIBLE = -1e4


class ExactSpanHead(Head):
    """A head that predicts, for each word, whether a span starts there and how long it is."""

    def __init__(self, hidden_width: int, max_words: int) -> None:
        super().__init__()
        self.hidden = nn.LazyLinear(hidden_width)
        self.starts = nn.Linear(hidden_width, 2 + max_words)
        self.ends = nn.Linear(hidden_width, max_words)
        # Few words start a span.
        nn.init.constant_(self.starts.bias[NO_START], 5)

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        hidden = self.hidden(pool_words(features, pieces)).relu()
        starts, ends = self.starts(hidden), self.ends(hidden)
        words_left = torch.as_tensor(pieces.joined.units_left(self.units(pieces))).to(ends.device)
        spans = [
            torch.where(further < words_left, own.roll(-further), _IMPOSSIBLE)
            for further, own in enumerate(ends.T)
        ]
        return starts + functional.pad(torch.stack(spans, -1), (2, 0))

    def probabilities(self, logits: Tensor) -> Tensor:
        """Return, for each word, the probability of the likeliest span that covers it."""
        spans = logits.softmax(-1)[:, 2:]
        # Column n holds the likeliest span that reaches at least n words further.
        reaching = spans.flip(-1).cummax(-1).values.flip(-1)
        # Values that roll round from the batch's end belong to impossible spans, so they are zero.
        return torch.stack([own.roll(further) for further, own in enumerate(reaching.T)]).amax(0)

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        classes = span_classes(units, gold, max_words=self.ends.out_features)
        return functional.cross_entropy(
            logits, torch.as_tensor(classes, device=logits.device), reduction="sum"
        )


def span_classes(words: RangeArray, gold: Sequence[Range], *, max_words: int) -> NDArray[np.int64]:
    """Return each word's gold class: NO_START, TOO_LONG, or 1 + the length of its span."""
    spans, firsts, sizes = np.unique(
        overlapping_range(words, gold), return_index=True, return_counts=True
    )
    classes = np.full(len(words), NO_START)
    classes[firsts[spans >= 0]] = np.where(sizes > max_words, TOO_LONG, 1 + sizes)[spans >= 0]
    return classes
