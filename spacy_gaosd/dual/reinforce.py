"""The REINFORCE update of the generator."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from ..batching import batch_by_length
from ..generation.generator import Generator
from ..optimizer import FusedAdamW
from ..progress import progress_bar
from .rewards import UpdateRule


def reinforce(
    generator: Generator,
    optimizer: FusedAdamW,
    samples: Sequence[list[int]],
    rewards: Sequence[float],
    rule: UpdateRule = UpdateRule(),  # noqa: B008
    reference: Generator | None = None,
) -> float | None:
    """Step up the gradient of the mean of advantage times log-probability.

    Return an estimate of the KL divergence from the reference, in nats a sample, if there is one.
    """
    if not any(rewards):
        # Adam's momentum and weight decay would still move the weights.
        return None
    settings = generator.settings
    advantages = leave_one_out(rewards) if rule.has_baseline else np.array(rewards)
    drifts = []
    with progress_bar("REINFORCE", len(samples), "posts") as bar:
        for step in np.array_split(np.arange(len(samples)), min(rule.steps, len(samples))):
            lengths = [len(samples[index]) for index in step]
            for batch in batch_by_length(lengths, settings.batch_pieces):
                ids = [samples[index] for index in step[batch]]
                log_probabilities = generator.log_probabilities(ids, settings.temperature)
                weights = torch.as_tensor(advantages[step[batch]]).to(log_probabilities)
                if reference:
                    with torch.no_grad():
                        drift = log_probabilities - reference.log_probabilities(
                            ids, settings.temperature
                        )
                    weights = weights - rule.kl_weight * drift
                    drifts.append(drift)
                (-(weights * log_probabilities).sum() / len(step)).backward()
                bar.update(len(batch))
            optimizer.step(generator.weights)
    return _estimate_kl(torch.cat(drifts)) if drifts else None


def leave_one_out(rewards: Sequence[float]) -> NDArray[np.float64]:
    """Each reward less the mean of the others, which does not depend on its own sample."""
    values = np.array(rewards, dtype=np.float64)
    return values - (values.sum() - values) / max(1, len(values) - 1)


def _estimate_kl(log_ratios: torch.Tensor) -> float:
    """Half the mean square is near the KL while that is small, and far less noisy than the mean."""
    return log_ratios.square().mean().item() / 2
