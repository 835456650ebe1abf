"""Skoltech's tagging classifier: a comment's score from the scores of its words."""

import numpy as np
import torch
from torch import Tensor, nn

from ..joined import Cuts, owners_of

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

    def forward(self, probabilities: Tensor, cuts: Cuts) -> Tensor:
        """Map probabilities of shape (units,) to logits of shape (texts,)."""
        shifts = _SPEED * self.shifts.to(probabilities)
        # Beta stays positive, so that a more toxic word never lowers the score.
        alpha, beta = shifts[0] - 3, 64 * shifts[1].exp()
        gamma = _LEAST_GAMMA + 0.1 * shifts[2].exp()
        owners, longest = owners_of(cuts), int(np.diff(cuts).max(initial=_TOP_UNITS))
        by_text = probabilities.new_zeros(len(cuts) - 1, longest)
        by_text[owners, np.arange(len(owners)) - cuts[owners]] = probabilities
        return alpha + beta * by_text.topk(_TOP_UNITS).values.pow(gamma).mean(1)
