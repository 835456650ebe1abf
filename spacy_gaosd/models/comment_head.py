"""The head that gives a whole comment a logit for each label."""

import numpy as np
import torch
from torch import Tensor, nn

from ..backends.heads import TOP_UNITS, pooling_terms
from ..core.ragged import Cuts, owners_of
from .encoders.base import pool_texts


class CommentHead(nn.Module):
    """A head that pools the units' scores into `toxic`, like Skoltech's tagging classifier.

    Other labels come from a linear layer on the text's summary vector, as does `toxic` if `kind` is
    "summary".
    """

    def __init__(self, kind: str, n_labels: int) -> None:
        super().__init__()
        self._kind = kind
        if kind != "summary":
            self.shifts = nn.Parameter(torch.zeros(3))
            n_labels -= 1
        self.output = nn.LazyLinear(n_labels) if n_labels else None

    def forward(self, probabilities: Tensor, cuts: Cuts, summaries: Tensor) -> Tensor:
        """Map probabilities of shape (units,) to logits of shape (texts, labels)."""
        columns = [] if self._kind == "summary" else [self._pool(probabilities, cuts)]
        return torch.column_stack(columns + ([self.output(summaries)] if self.output else []))

    def _pool(self, probabilities: Tensor, cuts: Cuts) -> Tensor:
        alpha, beta, gamma = pooling_terms(self._kind, self.shifts.to(probabilities), torch.exp)
        if self._kind == "mean":
            # Below a gamma of 1, the slope at zero is infinite.
            powers = probabilities.clamp(min=1e-12).pow(gamma)
            return alpha + beta * pool_texts(powers[:, None], cuts)[:, 0]
        owners, longest = owners_of(cuts), int(np.diff(cuts).max(initial=TOP_UNITS))
        by_text = probabilities.new_zeros(len(cuts) - 1, longest)
        by_text[owners, np.arange(len(owners)) - cuts[owners]] = probabilities
        return alpha + beta * by_text.topk(TOP_UNITS).values.pow(gamma).mean(1)
