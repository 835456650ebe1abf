"""Noticing that REINFORCE has ruined the generator."""

from collections.abc import Sequence
from itertools import pairwise

from ..errors import InputError
from .history import Epoch

# Below this many usable samples in the first epoch, a fall may be chance.
_FEWEST_TO_JUDGE = 20
_USABLE_FALL = 4
_DISTINCT_FALL = 2


def share_distinct_bigrams(samples: Sequence[Sequence[int]]) -> float:
    bigrams = [bigram for ids in samples for bigram in pairwise(ids)]
    return len(set(bigrams)) / max(1, len(bigrams))


def require_no_collapse(first: Epoch, latest: Epoch) -> None:
    has_fallen = (
        _USABLE_FALL * latest.kept < first.kept
        or _DISTINCT_FALL * latest.distinct_bigrams < first.distinct_bigrams
    )
    if has_fallen and first.kept >= _FEWEST_TO_JUDGE:
        raise InputError(
            f"The generator has collapsed. In epoch {latest.epoch}, {latest.usable:.0%} of its "
            f"samples are usable and {latest.distinct_bigrams:.0%} of its bigrams are distinct, "
            f"against {first.usable:.0%} and {first.distinct_bigrams:.0%} in epoch 1. "
            "Lower dual.reinforce_rate. The run's folder keeps the best pipeline so far."
        )
