"""The generator's side of the loop."""

import copy
import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from filelock import FileLock

from ..data.excerpts import cut_marked_sentences
from ..files import make_git_ignored_folder, replacing_file
from ..generation.filtering import Sample, SampleFilter, has_long_span
from ..generation.fine_tuning import encode_lessons, fine_tune
from ..generation.generator import Generator, load_pretrained
from ..generation.sampling import sample
from ..optimizer import FusedAdamW
from .checkpoint import Stateful
from .history import FineTuning
from .reinforce import reinforce
from .rewards import UpdateRule
from .settings import RunSettings
from .splits import Splits


class Draw(NamedTuple):
    drawn: list[list[int]]
    kept: list[Sample]
    dropped: dict[str, int]  # How many, for each reason.


class Augmenter:
    def __init__(
        self,
        settings: RunSettings,
        splits: Splits,
        device: torch.device,
        rule: UpdateRule = UpdateRule(),  # noqa: B008
    ) -> None:
        self._dual, self._seed, self._rule = settings.dual, settings.training.seed, rule
        self._count = len(splits.originals) if self._dual.samples is None else self._dual.samples
        body, codec = load_pretrained(settings.generator, device)
        posts = splits.originals
        if settings.generator.sentences:
            posts = list(cut_marked_sentences(posts))
        longest = settings.generator.max_span_words
        short = (post for post in posts if not has_long_span(post, longest))
        self._lessons = encode_lessons(short, codec, settings.generator.max_pieces)
        self._generator = Generator(body, codec, chain(*self._lessons), settings.generator)
        self._generator.to(device)
        self._reference = copy.deepcopy(self._generator) if rule.kl_weight else None
        self._filter = SampleFilter(
            codec,
            originals=[*splits.originals, *posts],
            held_out=splits.off_limits,
            max_span_words=longest,
        )
        self._optimizer = FusedAdamW(self._dual.reinforce_rate)

    def state(self) -> dict[str, Stateful]:
        return {
            "generator": self._generator,
            "generator_optimizer": self._optimizer.torch_optimizer(self._generator.weights),
            **({"reference_generator": self._reference} if self._reference else {}),
        }

    def fine_tune(self, shared: Path | None = None) -> FineTuning:
        """Runs that are given the same `shared` folder fine-tune each generator only once."""
        record = self._fine_tune_once(shared) if shared else self._fine_tune()
        if self._reference:
            self._reference.load_state_dict(self._generator.state_dict())
        return record

    def draw(self) -> Draw:
        drawn = sample(self._generator, self._count if self._lessons else 0)
        return Draw(drawn, *self._filter(drawn))

    def reinforce(self, draw: Draw, rewards: Sequence[float]) -> float | None:
        """Take a reward for each kept sample. Return the KL, if the rule has a penalty for it."""
        pairs = [(one.ids, reward) for one, reward in zip(draw.kept, rewards, strict=True)]
        if (penalty := self._rule.unusable_penalty) is not None:
            kept, low = {id(one.ids) for one in draw.kept}, fmean(rewards) - penalty
            pairs += [(ids, low) for ids in draw.drawn if id(ids) not in kept]
        # A random subset estimates the same gradient, at less cost.
        count = min(len(pairs), self._dual.reinforce_samples or len(pairs))
        samples, chosen = zip(*random.sample(pairs, count), strict=True)
        return reinforce(
            self._generator, self._optimizer, samples, chosen, self._rule, self._reference
        )

    def _fine_tune(self) -> FineTuning:
        record = FineTuning(posts=len(self._lessons))
        if self._lessons:
            with record.timing("fine_tune"):
                record.losses = fine_tune(self._generator, self._lessons)
        return record

    def _fine_tune_once(self, folder: Path) -> FineTuning:
        identity = json.dumps([self._seed, self._generator.settings.model_dump(), self._lessons])
        path = folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.pt"
        make_git_ignored_folder(folder)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                record = asdict(self._fine_tune())
                with replacing_file(path) as draft:
                    torch.save({"record": record, "weights": self._generator.state_dict()}, draft)
        saved = torch.load(path, map_location="cpu", weights_only=True)
        self._generator.load_state_dict(saved["weights"])
        return FineTuning(**saved["record"])
