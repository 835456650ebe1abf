"""Which kinds the generator is asked for."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

# How much of its weight a reward keeps after each round. Old ones go stale as the tagger learns.
_MEMORY = 0.8


class KindMix(nn.Module):
    """Asks for each kind in proportion to its share of the prompts, times its recent mean reward.

    Sampling thus moves to the kinds on which the tagger is weak, and away as it improves.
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
        # Smoothing with one pseudo-sample of reward 1 means that no kind is given up for good.
        weights = self._shares * (self.earned + 1) / (self.asked + 1)
        return dict(zip(self._prompts.tolist(), weights.tolist(), strict=True))

    def learn(self, prompts: Sequence[int], rewards: Sequence[float]) -> list[float]:
        """Update each prompt's recent mean reward, and return the rewards less a baseline.

        A sample's baseline is the mean reward of the other samples that had the same prompt.
        """
        kinds = torch.searchsorted(self._prompts, torch.tensor(prompts))
        values, size = torch.tensor(rewards), len(self._prompts)
        counts, totals = kinds.bincount(minlength=size), kinds.bincount(values, size)
        self.earned = _MEMORY * self.earned + totals
        self.asked = _MEMORY * self.asked + counts
        return (values - (totals[kinds] - values) / (counts[kinds] - 1).clamp(min=1)).tolist()
