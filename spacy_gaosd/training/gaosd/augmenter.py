"""The generator's side of the dual loop: fine-tuning it, sampling from it and rewarding it."""

import copy
import hashlib
import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from math import ceil, inf
from pathlib import Path
from typing import NamedTuple

import torch
from filelock import FileLock

from ...core.posts import Post
from ...formats.outputs import make_git_ignored_folder, replacing_file
from ...models.devices import default_device
from ...models.optimizer import FusedAdamW
from ..checkpoint import hash_local_models
from ..history import FineTuning
from ..resuming import Stateful
from ..settings import RunSettings
from ..splits import Splits
from .codec import PostCodec, SteeredCodec
from .filtering import Sample, SampleFilter
from .fine_tuning import fine_tune
from .generator import Generator, load_pretrained, sample
from .judge import Judge
from .lessons import judged_sentences, marked_posts, real_sentences
from .reinforce import PAPERS_RULE, Rewards, UpdateRule, reinforce
from .steering import KindMix


class Draw(NamedTuple):
    """A batch of generated samples: the ids of all of them, and those that passed the filter."""

    drawn: list[list[int]]
    kept: list[Sample]
    dropped: dict[str, int]  # How many, for each reason.

    @property
    def posts(self) -> list[Post]:
        return [sample.post for sample in self.kept]

    def plus(self, later: "Draw") -> "Draw":
        dropped = Counter(self.dropped)
        dropped.update(later.dropped)
        return Draw(self.drawn + later.drawn, self.kept + later.kept, dict(dropped))


class _Action(NamedTuple):
    ids: list[int]
    reward: float
    start: int  # The ids before this are context, and get no credit.


class Augmenter:
    """Holds the generator, and the filter and any judge that its samples must pass."""

    def __init__(
        self, settings: RunSettings, splits: Splits, rule: UpdateRule = PAPERS_RULE
    ) -> None:
        self._dual, self._seed, self._rule = settings.dual, settings.training.seed, rule
        self.count = len(splits.originals) if self._dual.samples is None else self._dual.samples
        judging, size = self._dual.judge, settings.generator.max_pieces
        self.judge = Judge(judging) if judging.models else None
        body, codec = load_pretrained(settings.generator, SteeredCodec if self.judge else PostCodec)
        self._real = real_sentences(Path(judging.real), codec, size) if judging.real else []
        if self.judge:
            taught = [] if self._real else splits.originals
            lessons = judged_sentences(taught, codec, size, self.judge)
        else:
            lessons = marked_posts(splits.originals, codec, settings.generator)
        self._sequences = lessons.sequences
        # By default, each kind is asked for as often as it was taught.
        prompts = [piece for ids in self._sequences for piece in ids[: codec.prompt_size]]
        if isinstance(codec, SteeredCodec) and judging.kinds:
            prompts = list(map(codec.ask_for, judging.kinds))
        self._mix = KindMix(prompts) if prompts else None

        self._generator = Generator(body, codec, [*lessons.pieces, *prompts], settings.generator)
        self._generator.to(default_device())
        self._reference = copy.deepcopy(self._generator) if rule.kl_weight else None
        self._filter = SampleFilter(
            codec,
            originals=[*splits.originals, *lessons.posts],
            held_out=splits.off_limits,
            max_span_words=settings.generator.max_span_words,
            judge=self.judge,
        )
        self._optimizer = FusedAdamW(self._dual.reinforce_rate)

    def state(self) -> dict[str, Stateful]:
        return {
            "generator": self._generator,
            "generator_optimizer": self._optimizer.torch_optimizer(self._generator.weights),
            **({"reference_generator": self._reference} if self._reference else {}),
            **({"kind_mix": self._mix} if self._mix else {}),
        }

    def fine_tune(self, shared: Path | None = None, saves: Path | None = None) -> FineTuning:
        """Fine-tune the generator, or load it from `shared` if another run has already done so."""
        record = self._fine_tune_once(shared, saves) if shared else self._fine_tune(saves)
        if self._reference:
            self._reference.load_state_dict(self._generator.state_dict())
        return record

    def draw(self, count: int, earlier: Sequence[Sample] = ()) -> Draw:
        """Draw `count` samples and filter them. A repeat of an `earlier` sample is dropped."""
        if self._real:
            drawn = random.sample(self._real, min(count, len(self._real)))
        else:
            prompts = self._mix.weights if self._mix else None
            drawn = sample(self._generator, count if self._sequences else 0, prompts)
        return Draw(drawn, *self._filter(drawn, earlier))

    def reinforce(self, draw: Draw, rewards: Rewards) -> float | None:
        """Take one REINFORCE step on the draw. Return the KL, if the rule has a penalty for it."""
        actions = (self._credit_words if rewards.earned_by else self._credit_samples)(draw, rewards)
        if not actions:
            return None
        # A random subset estimates the same gradient, at less cost.
        most = (self._dual.reinforce_samples or inf) / self._rule.steps
        count = ceil(min(len(actions), most))
        samples, values, starts = zip(*random.sample(actions, count), strict=True)
        return reinforce(
            self._generator, self._optimizer, samples, values, self._rule, self._reference, starts
        )

    def _credit_samples(self, draw: Draw, rewards: Rewards) -> list[_Action]:
        pairs = zip(draw.kept, rewards.per_sample, strict=True)
        return [_Action(one.ids, value, self._generator.codec.prompt_size) for one, value in pairs]

    def _credit_words(self, draw: Draw, rewards: Rewards) -> list[_Action]:
        """Assign each sample's reward only to the word that earned it."""
        # A round has few mistakes, so gradients from the other words would drown the signal.
        drawn, values, actions = [one.ids for one in draw.kept], rewards.per_sample, []
        if self._mix:
            # This also subtracts a baseline for each kind.
            values = self._mix.learn([ids[0] for ids in drawn], values)
        for ids, value, word in zip(drawn, values, rewards.earned_by, strict=True):
            if word:
                start, stop = self._generator.codec.find_pieces(ids, word)
                actions.append(_Action(ids[:stop], value, start))
        return actions

    def _fine_tune(self, saves: Path | None) -> FineTuning:
        record = FineTuning(posts=len(self._sequences))
        if self._sequences:
            with record.timing("fine_tune"):
                record.losses = fine_tune(self._generator, self._sequences, saves)
        return record

    def _fine_tune_once(self, folder: Path, saves: Path | None) -> FineTuning:
        settings = self._generator.settings
        models = hash_local_models([settings.name])
        identity = json.dumps([self._seed, settings.model_dump(), self._sequences, *models])
        path = folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.pt"
        make_git_ignored_folder(folder)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                record = asdict(self._fine_tune(saves))
                with replacing_file(path) as draft:
                    torch.save({"record": record, "weights": self._generator.state_dict()}, draft)
        saved = torch.load(path, map_location="cpu", weights_only=True)
        self._generator.load_state_dict(saved["weights"])
        return FineTuning(**saved["record"])
