"""A comment's score: from those of its words, as in Skoltech's tagging classifier, or apart."""

import numpy as np
import torch
from torch import Tensor, nn

from ..joined import Cuts, owners_of
from .pieces import pool_texts

# Skoltech takes the mean over all pieces, which a long harmless text would wash out.
_TOP_UNITS = 8
# Left free, gamma falls below 1, and many mild words then outscore one plain insult.
_LEAST_GAMMA = 2
# Adam moves a weight by about the learning rate a step, and these three have far to go.
_SPEED = 10


class CommentScore(nn.Module):
    """sigmoid(alpha + beta * mean(p ** gamma)), over the highest few probabilities p."""

    def __init__(self) -> None:
        super().__init__()
        self.shifts = nn.Parameter(torch.zeros(3))

    def forward(self, probabilities: Tensor, cuts: Cuts, summaries: Tensor) -> Tensor:
        """Map probabilities of shape (units,) to logits of shape (texts,)."""
        shifts = _SPEED * self.shifts.to(probabilities)
        # Beta stays positive, so that a more toxic word never lowers the score.
        alpha, beta = shifts[0] - 3, 64 * shifts[1].exp()
        gamma = _LEAST_GAMMA + 0.1 * shifts[2].exp()
        owners, longest = owners_of(cuts), int(np.diff(cuts).max(initial=_TOP_UNITS))
        by_text = probabilities.new_zeros(len(cuts) - 1, longest)
        by_text[owners, np.arange(len(owners)) - cuts[owners]] = probabilities
        return alpha + beta * by_text.topk(_TOP_UNITS).values.pow(gamma).mean(1)


class MeanCommentScore(nn.Module):
    """Skoltech's formula as published: the mean is over all units, and gamma is free."""

    def __init__(self) -> None:
        super().__init__()
        self.shifts = nn.Parameter(torch.zeros(3))

    def forward(self, probabilities: Tensor, cuts: Cuts, summaries: Tensor) -> Tensor:
        shifts = _SPEED * self.shifts.to(probabilities)
        alpha, beta, gamma = shifts[0] - 3, 32 * shifts[1].exp(), shifts[2].exp()
        # Below a gamma of 1, the slope at zero is infinite.
        powers = probabilities.clamp(min=1e-12).pow(gamma)
        return alpha + beta * pool_texts(powers[:, None], cuts)[:, 0]


class SummaryCommentScore(nn.Module):
    """An ordinary classifier on the [CLS] vector, which shares only the encoder with the tagger."""

    def __init__(self) -> None:
        super().__init__()
        self.output = nn.LazyLinear(1)

    def forward(self, probabilities: Tensor, cuts: Cuts, summaries: Tensor) -> Tensor:
        return self.output(summaries)[:, 0]


COMMENT_SCORES = {"top": CommentScore, "mean": MeanCommentScore, "summary": SummaryCommentScore}
