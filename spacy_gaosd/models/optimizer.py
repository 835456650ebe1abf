"""AdamW in torch's fused kernel, behind thinc's interface."""

from typing import NamedTuple

import torch
from thinc.api import Optimizer
from torch.nn import Parameter

from ..core.errors import require_range


class Weights(NamedTuple):
    """A model's parameters. New ones start untrained, so they can get a higher learning rate."""

    pretrained: list[Parameter]
    new: list[Parameter]


class FusedAdamW(Optimizer):
    """An optimizer that steps a whole torch model in one call. Other models get thinc's Adam.

    The rate rises over the first `warmup` share of training and then falls to zero. It follows
    `total_steps` under `spacy train`, or calls to `set_progress`; with neither it is constant.
    """

    def __init__(
        self,
        learn_rate: float,
        *,
        new_weights_factor: float = 1.0,
        warmup: float = 0.06,
        total_steps: int = 0,
    ) -> None:
        require_range("learn_rate", learn_rate, 0, 1)
        require_range("new_weights_factor", new_weights_factor, 0)
        require_range("warmup", warmup, 0, 0.99)
        require_range("total_steps", total_steps, 0)
        super().__init__(learn_rate, L2=0.01, grad_clip=1.0, use_averages=False)
        self._peak_rate = learn_rate
        self._new_weights_factor = new_weights_factor
        self._warmup = warmup
        self._total_steps = total_steps
        self._steps = 0
        self._torch_optimizers: dict[int, torch.optim.AdamW] = {}
        self.step_schedules()

    def set_progress(self, share: float) -> None:
        """Set the learning rate for the share of training that is done, from 0 to 1."""
        if share < self._warmup:
            self.learn_rate = self._peak_rate * share / self._warmup
        else:
            self.learn_rate = self._peak_rate * max(0.0, 1 - share) / (1 - self._warmup)

    def step_schedules(self) -> None:
        if self._total_steps:
            self.set_progress((self._steps + 0.5) / self._total_steps)
        self._steps += 1

    def torch_optimizer(self, weights: Weights) -> torch.optim.AdamW:
        """Return the torch optimizer that holds these weights' moments. It is made on first use."""
        key = id([*weights.pretrained, *weights.new][0])
        if key not in self._torch_optimizers:
            groups = [{"params": group} for group in weights]
            self._torch_optimizers[key] = torch.optim.AdamW(
                groups, weight_decay=self.L2, fused=True
            )
        return self._torch_optimizers[key]

    def step(self, weights: Weights) -> None:
        """Apply and clear the gradients that the weights have gathered."""
        optimizer = self.torch_optimizer(weights)
        pretrained, new = optimizer.param_groups
        pretrained["lr"] = self.learn_rate
        new["lr"] = self.learn_rate * self._new_weights_factor
        torch.nn.utils.clip_grad_norm_([*weights.pretrained, *weights.new], self.grad_clip)
        optimizer.step()
        optimizer.zero_grad()
