"""Which kinds the generator is asked for."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

# What a round still counts for after the next. The tagger learns, so old rewards go stale.
_MEMORY = 0.8


class KindMix(nn.Module):
    """Asks for each kind in proportion to its share of the prompts, times its recent mean reward.

    So the hunt turns to where the tagger is weak, and back as that is mended.
    """

    earned: Tensor
    asked: Tensor

    def __init__(self, prompts: Sequence[int]) -> None:
        super().__init__()
        self._prompts, self._shares = torch.tensor(prompts).unique(return_counts=True)
        self.register_buffer("earned", torch.zeros(len(self._prompts)))
        self.register_buffer("asked", torch.zeros(len(self._prompts)))

    @property
    def weights(self) -> dict[int, float]:
        # Each kind has one sample to its name with a reward of 1, so none is given up for good.
        weights = self._shares * (self.earned + 1) / (self.asked + 1)
        return dict(zip(self._prompts.tolist(), weights.tolist(), strict=True))

    def learn(self, prompts: Sequence[int], rewards: Sequence[float]) -> list[float]:
        """Return each reward less the mean of the others that had the same prompt."""
        kinds = torch.searchsorted(self._prompts, torch.tensor(prompts))
        values, size = torch.tensor(rewards), len(self._prompts)
        counts, totals = kinds.bincount(minlength=size), kinds.bincount(values, size)
        self.earned = _MEMORY * self.earned + totals
        self.asked = _MEMORY * self.asked + counts
        return (values - (totals[kinds] - values) / (counts[kinds] - 1).clamp(min=1)).tolist()
