"""What the loop asks of a reward."""

import random
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ..pipeline.toxic_spancat import ToxicSpanCategorizer
from ..posts import Post


class Rewards(NamedTuple):
    per_sample: list[float]
    terms: dict[str, float]  # What the values were made from, for the log.


class UpdateRule(NamedTuple):
    """How REINFORCE uses the rewards. The defaults are the paper's."""

    steps: int = 1
    has_baseline: bool = False
    kl_weight: float = 0.0
    # A sample that the filter dropped gets this much less than the kept ones' mean. With None,
    # those take no part.
    unusable_penalty: float | None = None


class Reward(Protocol):
    @property
    def rule(self) -> UpdateRule: ...

    @property
    def held_out_share(self) -> float:
        """The share of the originals that the tagger must not have trained on."""

    def __call__(
        self,
        tagger: ToxicSpanCategorizer,
        originals: Sequence[Post],
        samples: Sequence[Post],
        held_out: Sequence[Post] = (),
    ) -> Rewards:
        """Judge one or more samples, after the tagger has trained on them for an epoch."""


def draw_originals(originals: Sequence[Post], limit: int | None) -> Sequence[Post]:
    return random.sample(originals, limit) if limit and len(originals) > limit else originals
