"""REINFORCE: the protocol for rewards, and the policy-gradient update of the generator."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from spacy.util import registry

from ...core.batching import batch_by_length
from ...core.errors import InputError
from ...core.offsets import Range
from ...core.posts import Post
from ...core.progress import progress_bar
from ...models.optimizer import FusedAdamW
from ...pipeline.component import ToxicSpanCategorizer
from .generator import Generator

Posts = Sequence[Post]
# Checkpoints of earlier releases may have used it.
REMOVED_REWARD = "spacy-gaosd.PerSampleReward.v1"


class Rewards(NamedTuple):
    per_sample: list[float]
    terms: dict[str, float]  # What the values were made from, for the log.
    # The word that earned each reward, or None. Without this, it is the whole sample.
    earned_by: Sequence[Range | None] = ()


class UpdateRule(NamedTuple):
    """How REINFORCE uses the rewards. The defaults are the paper's."""

    # An epoch's samples are drawn in this many rounds, with a step after each.
    steps: int = 1
    kl_weight: float = 0.0


PAPERS_RULE = UpdateRule()


class Reward(Protocol):
    """The protocol of a reward, which scores samples and says how REINFORCE uses the scores."""

    @property
    def rule(self) -> UpdateRule: ...

    def __call__(self, tagger: ToxicSpanCategorizer, originals: Posts, samples: Posts) -> Rewards:
        """Score one or more samples. The tagger has trained on them only under PAPERS_RULE.

        Otherwise, `originals` ends with the samples of the epoch's earlier rounds.
        """


def make_reward(block: dict[str, Any]) -> Reward:
    if block.get("@misc") == REMOVED_REWARD:
        raise InputError(
            f"{REMOVED_REWARD} is gone, as it never beat having no reward. For the same quality, "
            "name no reward, and set dual.reinforce_rate to 0."
        )
    return registry.resolve({"reward": block})["reward"]


def reinforce(
    generator: Generator,
    optimizer: FusedAdamW,
    samples: Sequence[list[int]],
    rewards: Sequence[float],
    rule: UpdateRule = PAPERS_RULE,
    reference: Generator | None = None,
    starts: Sequence[int] = (),
) -> float | None:
    """Take one step up the gradient of the mean of advantage times log-probability.

    A second step would need an importance ratio, as the samples would be another generator's.
    Return an estimate of the KL divergence from the reference, in nats a sample, if there is one.
    """
    if not any(rewards):
        # Adam's momentum and weight decay would still move the weights.
        return None
    settings = generator.settings
    advantages = np.array(rewards)
    drifts = []
    with progress_bar("REINFORCE", len(samples), "posts") as bar:
        for batch in batch_by_length(list(map(len, samples)), settings.batch_pieces):
            ids = [samples[index] for index in batch]
            given = [starts[index] for index in batch] if starts else []
            log_probabilities = generator.log_probabilities(ids, settings.temperature, given)
            weights = torch.as_tensor(advantages[batch]).to(log_probabilities)
            if reference:
                with torch.no_grad():
                    before = reference.log_probabilities(ids, settings.temperature, given)
                    drift = log_probabilities - before
                weights = weights - rule.kl_weight * drift
                drifts.append(drift)
            (-(weights * log_probabilities).sum() / len(samples)).backward()
            bar.update(len(batch))
    optimizer.step(generator.weights)
    return _estimate_kl(torch.cat(drifts)) if drifts else None


def _estimate_kl(log_ratios: torch.Tensor) -> float:
    """Estimate a small KL as half the mean squared log-ratio, which is less noisy than the mean."""
    return log_ratios.square().mean().item() / 2
