"""The record of a run: a row per epoch, and whether those show that the generator collapsed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import pairwise

from ..core.errors import InputError
from .settings import DualSettings

HEADER = (
    "Epoch    Loss  Dev F1  Reward   Kept  Time left  Reward terms and variety; dropped samples"
)
# With fewer usable samples than this in the first epoch, a later fall may be due to chance.
_FEWEST_TO_JUDGE = 20
_USABLE_FALL = 4
_DISTINCT_FALL = 2


@dataclass
class Timed:
    """A record of the seconds that each stage took."""

    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = round(self.seconds.get(stage, 0) + time.perf_counter() - start, 1)


@dataclass
class FineTuning(Timed):
    """The record of the generator's fine-tuning, before the first epoch."""

    posts: int = 0
    losses: list[float] = field(default_factory=list)


@dataclass
class Epoch(Timed):
    """The record of one epoch: the tagger's loss and dev F1, and the samples and their reward."""

    epoch: int = 0
    loss: float = 0.0
    dev_f1: float = 0.0
    reward: float | None = None
    reward_terms: dict[str, float] = field(default_factory=dict)
    kept: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    usable: float = 0.0
    distinct_bigrams: float = 0.0
    kl: float | None = None
    steps: int = 0
    # With a judge: the kept samples that the tagger got wrong, before it trained on them.
    finds: dict[str, float] = field(default_factory=dict)


@dataclass
class History:
    """The record of a whole run."""

    fine_tuning: FineTuning
    epochs: list[Epoch]
    keep_last: bool = False
    # Dev is scored at this threshold or, with None, at its best.
    threshold: float | None = None

    @property
    def best(self) -> Epoch:
        """The last epoch, or the earliest with the highest dev F1."""
        if self.keep_last:
            return self.epochs[-1]
        return max(self.epochs, key=lambda epoch: epoch.dev_f1)

    @property
    def seconds(self) -> float:
        return sum(sum(stage.seconds.values()) for stage in [self.fine_tuning, *self.epochs])

    def is_finished(self, settings: DualSettings) -> bool:
        """Return whether all epochs have run, or dev F1 has stalled for `patience` epochs."""
        done = len(self.epochs)
        return done >= settings.epochs or (done > 0 and done - self.best.epoch >= settings.patience)


def format_row(epoch: Epoch, total_epochs: int) -> str:
    left = timedelta(seconds=round(sum(epoch.seconds.values()) * (total_epochs - epoch.epoch)))
    reward = "-" if epoch.reward is None else f"{epoch.reward:.3f}"
    figures = epoch.reward_terms | ({} if epoch.kl is None else {"KL": epoch.kl}) | epoch.finds
    if epoch.distinct_bigrams:
        figures |= {"usable": epoch.usable, "distinct bigrams": epoch.distinct_bigrams}
    terms = ", ".join(f"{name} {value:.3g}" for name, value in figures.items())
    dropped = ", ".join(f"{reason} {count}" for reason, count in epoch.dropped.items() if count)
    return (
        f"{epoch.epoch:5} {epoch.loss:7.4f} {100 * epoch.dev_f1:7.2f} {reward:>7} {epoch.kept:6} "
        f"{left!s:>10}  {terms or '-'}; {dropped or '-'}"
    )


def share_distinct_bigrams(samples: Sequence[Sequence[int]]) -> float:
    bigrams = [bigram for ids in samples for bigram in pairwise(ids)]
    return len(set(bigrams)) / max(1, len(bigrams))


def require_no_collapse(first: Epoch, latest: Epoch) -> None:
    """Raise InputError if the samples are far fewer or less varied than in the first epoch."""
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
