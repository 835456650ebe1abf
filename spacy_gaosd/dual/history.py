"""The record of a run: a row per epoch, for the terminal and as JSON."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from .settings import DualSettings

HEADER = (
    "Epoch    Loss  Dev F1  Reward   Kept  Time left  Reward terms and variety; dropped samples"
)


@dataclass
class Timed:
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = round(time.perf_counter() - start, 1)


@dataclass
class FineTuning(Timed):
    posts: int = 0
    losses: list[float] = field(default_factory=list)


@dataclass
class Epoch(Timed):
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


@dataclass
class History:
    fine_tuning: FineTuning
    epochs: list[Epoch]
    keep_last: bool = False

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
        done = len(self.epochs)
        return done >= settings.epochs or (done > 0 and done - self.best.epoch >= settings.patience)


def format_row(epoch: Epoch, total_epochs: int) -> str:
    left = timedelta(seconds=round(sum(epoch.seconds.values()) * (total_epochs - epoch.epoch)))
    reward = "-" if epoch.reward is None else f"{epoch.reward:.3f}"
    figures = epoch.reward_terms | ({} if epoch.kl is None else {"KL": epoch.kl})
    if epoch.distinct_bigrams:
        figures |= {"usable": epoch.usable, "distinct bigrams": epoch.distinct_bigrams}
    terms = ", ".join(f"{name} {value:.3g}" for name, value in figures.items())
    dropped = ", ".join(f"{reason} {count}" for reason, count in epoch.dropped.items() if count)
    return (
        f"{epoch.epoch:5} {epoch.loss:7.4f} {100 * epoch.dev_f1:7.2f} {reward:>7} {epoch.kept:6} "
        f"{left!s:>10}  {terms or '-'}; {dropped or '-'}"
    )
