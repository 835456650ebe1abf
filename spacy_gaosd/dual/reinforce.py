"""The REINFORCE update of the generator."""

from collections.abc import Sequence

import torch

from ..batching import batch_by_length
from ..generation.generator import Generator
from ..optimizer import FusedAdamW
from ..progress import progress_bar


def reinforce(
    generator: Generator,
    optimizer: FusedAdamW,
    samples: Sequence[list[int]],
    rewards: Sequence[float],
) -> None:
    """Take one step up the gradient of the mean of reward times log-probability."""
    if not any(rewards):
        # Adam's momentum and weight decay would still move the weights.
        return
    settings = generator.settings
    with progress_bar("REINFORCE", len(samples), "posts") as bar:
        for batch in batch_by_length([len(ids) for ids in samples], settings.batch_pieces):
            log_probabilities = generator.log_probabilities(
                [samples[index] for index in batch], settings.temperature
            )
            weights = torch.tensor([rewards[index] for index in batch]).to(log_probabilities)
            (-(weights * log_probabilities).sum() / len(samples)).backward()
            bar.update(len(batch))
    optimizer.step(generator.weights)
