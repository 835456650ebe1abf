"""What the loop asks of a reward."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ..pipeline.toxic_spancat import ToxicSpanCategorizer
from ..posts import Post


class Rewards(NamedTuple):
    per_sample: list[float]
    terms: dict[str, float]  # What the values were made from, for the log.


class Reward(Protocol):
    def __call__(
        self, tagger: ToxicSpanCategorizer, originals: Sequence[Post], samples: Sequence[Post]
    ) -> Rewards:
        """Judge one or more samples, after the tagger has trained on them for an epoch."""
