"""The generator's side of the loop."""

import random
from collections.abc import Sequence
from itertools import chain

import torch

from ..generation.filtering import Sample, SampleFilter
from ..generation.fine_tuning import encode_lessons, fine_tune
from ..generation.generator import Generator, load_pretrained
from ..generation.sampling import sample
from ..optimizer import FusedAdamW
from .checkpoint import Stateful
from .history import FineTuning
from .reinforce import reinforce
from .settings import RunSettings
from .splits import Splits


class Augmenter:
    def __init__(self, settings: RunSettings, splits: Splits, device: torch.device) -> None:
        self._dual = settings.dual
        self._count = len(splits.originals) if self._dual.samples is None else self._dual.samples
        body, codec = load_pretrained(settings.generator, device)
        self._lessons = encode_lessons(splits.originals, codec, settings.generator.max_pieces)
        self._generator = Generator(body, codec, chain(*self._lessons), settings.generator)
        self._generator.to(device)
        self._filter = SampleFilter(codec, originals=splits.originals, held_out=splits.off_limits)
        self._optimizer = FusedAdamW(self._dual.reinforce_rate)

    def state(self) -> dict[str, Stateful]:
        return {
            "generator": self._generator,
            "generator_optimizer": self._optimizer.torch_optimizer(self._generator.weights),
        }

    def fine_tune(self) -> FineTuning:
        record = FineTuning(posts=len(self._lessons))
        if self._lessons:
            with record.timing("fine_tune"):
                record.losses = fine_tune(self._generator, self._lessons)
        return record

    def draw(self) -> tuple[list[Sample], dict[str, int]]:
        """Return the usable samples, and how many were dropped for each reason."""
        return self._filter(sample(self._generator, self._count if self._lessons else 0))

    def reinforce(self, samples: Sequence[Sample], rewards: Sequence[float]) -> None:
        """A random subset estimates the same gradient, at less cost."""
        count = min(len(samples), self._dual.reinforce_samples or len(samples))
        chosen = random.sample(range(len(samples)), count)
        reinforce(
            self._generator,
            self._optimizer,
            [samples[index].ids for index in chosen],
            [rewards[index] for index in chosen],
        )
