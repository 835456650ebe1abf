"""The generator's side of the loop."""

import copy
import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain, filterfalse
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from filelock import FileLock

from ...formats.files import make_git_ignored_folder, replacing_file
from ...models.devices import default_device
from ...models.optimizer import FusedAdamW
from ..checkpoint import Stateful, hash_local_models
from ..data.excerpts import cut_marked_sentences
from ..data.sexual_content import is_sexual
from ..history import FineTuning
from ..settings import RunSettings
from ..splits import Splits
from .filtering import Sample, SampleFilter, has_long_span
from .fine_tuning import encode_posts, fine_tune
from .generator import Generator, load_pretrained, sample
from .reinforce import PAPERS_RULE, UpdateRule, reinforce


class Draw(NamedTuple):
    drawn: list[list[int]]
    kept: list[Sample]
    dropped: dict[str, int]  # How many, for each reason.


class Augmenter:
    def __init__(
        self, settings: RunSettings, splits: Splits, rule: UpdateRule = PAPERS_RULE
    ) -> None:
        self._dual, self._seed, self._rule = settings.dual, settings.training.seed, rule
        self._count = len(splits.originals) if self._dual.samples is None else self._dual.samples
        body, codec = load_pretrained(settings.generator)
        posts = splits.originals
        if settings.generator.sentences:
            posts = list(cut_marked_sentences(posts))
        longest = settings.generator.max_span_words
        short = [post for post in posts if not has_long_span(post, longest)]
        size = settings.generator.max_pieces
        self._sequences = encode_posts(filterfalse(is_sexual, short), codec, size)
        # From all the posts, so that its shape is that of a checkpoint of format 1.
        pieces = chain(*encode_posts(short, codec, size))
        self._generator = Generator(body, codec, pieces, settings.generator)
        self._generator.to(default_device())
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
        drawn = sample(self._generator, self._count if self._sequences else 0)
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
        record = FineTuning(posts=len(self._sequences))
        if self._sequences:
            with record.timing("fine_tune"):
                record.losses = fine_tune(self._generator, self._sequences)
        return record

    def _fine_tune_once(self, folder: Path) -> FineTuning:
        settings = self._generator.settings
        models = hash_local_models([settings.name])
        identity = json.dumps([self._seed, settings.model_dump(), self._sequences, *models])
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
