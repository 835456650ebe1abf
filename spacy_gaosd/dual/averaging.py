"""The mean of a model's weights over several steps, which is less noisy than any one of them."""

from collections.abc import Iterable

import torch
from torch.nn import Parameter


class WeightAverage:
    def __init__(self, weights: Iterable[Parameter]) -> None:
        self._weights = list(weights)
        self._means: dict[Parameter, torch.Tensor] = {}
        self._count = 0

    @torch.no_grad()
    def add_current(self) -> None:
        self._count += 1
        if not self._means:
            self._means = {
                weight: weight.clone() for weight in self._weights if weight.requires_grad
            }
        for weight, mean in self._means.items():
            mean.lerp_(weight, 1 / self._count)

    @torch.no_grad()
    def apply(self) -> None:
        for weight, mean in self._means.items():
            weight.copy_(mean)
