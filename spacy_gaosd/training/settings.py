"""The settings of a training run, with their defaults and limits."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from spacy.util import registry
from thinc.api import Config

from ..core.errors import InputError
from ..core.posts import Post
from ..models.optimizer import FusedAdamW


class Strict(BaseModel):
    """A frozen block of settings that rejects unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Stage(Strict):
    """An item of `dual.stages`: some epochs that train on one kind of label."""

    learn: Literal["all", "spans", "comments", "own-spans"] = "all"
    epochs: int = Field(default=1, ge=1)
    head_only: bool = False
    posts: int | None = Field(default=None, ge=1)

    def draw(self, posts: Sequence[Post]) -> list[Post]:
        """Return an epoch's posts: all, or a random `self.posts` of them, repeated if too few."""
        if self.posts is None:
            return list(posts)
        return list(islice(cycle(random.sample(posts, len(posts))), self.posts))


class GeneratorSettings(Strict):
    """The [generator] block of a profile."""

    name: str = Field(default="distilbert/distilgpt2", min_length=1)
    sentences: bool = False
    max_span_words: int | None = Field(default=None, ge=1)
    max_pieces: int = Field(default=256, ge=8)
    common_pieces: int | None = Field(default=None, ge=0)
    freeze_embeddings: bool = False
    mixed_precision: bool = True
    epochs: int = Field(default=3, ge=0)
    learn_rate: float = Field(default=5e-5, gt=0, le=1)
    batch_pieces: int = Field(default=2048, ge=1)
    temperature: float = Field(default=0.8, gt=0)
    sample_batch: int = Field(default=256, ge=1)


class JudgeSettings(Strict):
    """The [dual.judge] block of a profile."""

    models: list[str] = []
    clean_below: float = Field(default=0.3, gt=0, le=0.5)
    toxic_from: float = Field(default=0.6, ge=0.5, le=1)
    kinds: list[Literal["harmless", "insult", "profanity", "identity_attack", "threat"]] = []
    weight: float | None = Field(default=None, ge=0)
    witness: str = ""
    real: str = ""

    @model_validator(mode="after")
    def _require_models(self) -> Self:
        if self.model_fields_set and not self.models:
            raise ValueError("name at least one pipeline in models")
        return self


class DualSettings(Strict):
    """The [dual] block of a profile."""

    epochs: int = Field(default=5, ge=1)
    patience: int = Field(default=2, ge=1)
    keep_last: bool = False
    off_limits: str = ""
    mix: str = ""
    mix_rows: str = ""
    extra_scale: int = Field(default=1, ge=1)
    batch_pieces: int = Field(default=1024, ge=1)
    batches: int | None = Field(default=None, ge=1)
    train_size: int | None = Field(default=None, ge=1)
    one_pass: bool = False
    min_markers: int = Field(default=0, ge=0)
    average_share: float = Field(default=0, ge=0, le=1)
    samples: int | None = Field(default=None, ge=0)
    sample_weight: float = Field(default=1, ge=0)
    reinforce_samples: int | None = Field(default=None, ge=1)
    reinforce_rate: float = Field(default=1e-5, ge=0, le=1)
    frozen_critic: bool = False
    reward: dict[str, Any] = Field(default={"@misc": "spacy-gaosd.PaperReward.v1"})
    judge: JudgeSettings = JudgeSettings()
    stages: list[Stage] = []

    @property
    def has_reward(self) -> bool:
        return self.samples != 0 and self.reinforce_rate > 0 and not self.judge.real

    @property
    def weight_of_samples(self) -> float:
        return self.sample_weight if self.judge.weight is None else self.judge.weight

    @model_validator(mode="after")
    def _count_the_stages_epochs(self) -> Self:
        if not self.stages:
            return self
        if self.samples != 0 or "epochs" in self.model_fields_set:
            raise ValueError("with stages, set samples to 0 and leave epochs out")
        # An earlier stage's dev F1 says nothing about where the last will end.
        self.__dict__.update(epochs=sum(stage.epochs for stage in self.stages), keep_last=True)
        return self

    def place_of(self, epoch: int) -> tuple[Stage, int]:
        """Return the epoch's stage, and how many of that stage's epochs come before it."""
        stages = self.stages or [Stage(epochs=self.epochs)]
        return [(stage, done) for stage in stages for done in range(stage.epochs)][epoch - 1]


class Paths(BaseModel):
    train: Path
    dev: Path
    held_out: Path | None = None
    test: Path | None = None
    ratings: Path | None = None


class ExtraSource(Strict):
    """A block in [extra]."""

    path: Path
    per_epoch: int | None = Field(default=None, ge=1)
    self_labelled: bool = False


class Training(BaseModel):
    seed: int
    dropout: float = Field(ge=0, lt=1)
    optimizer: dict[str, Any]


@dataclass(frozen=True)
class RunSettings:
    """All the settings of a run: the pipeline's config, and the validated blocks."""

    profile: str
    pipeline: Config
    paths: Paths
    training: Training
    generator: GeneratorSettings
    dual: DualSettings
    extra: dict[str, ExtraSource]

    @property
    def model_names(self) -> list[str]:
        """The pretrained encoders and vectors, and the generator and judges if they are used."""
        components = self.pipeline.interpolate()["components"]
        names = [
            block[key] for key in ("name", "vectors") for block in find_blocks(components, key)
        ]
        if self.dual.samples == 0:
            return names
        return [*names, self.generator.name, *self.dual.judge.models]

    def make_optimizer(self) -> FusedAdamW:
        optimizer = registry.resolve({"optimizer": self.training.optimizer})["optimizer"]
        if not isinstance(optimizer, FusedAdamW):
            raise InputError("The dual loop needs the optimizer spacy-gaosd.FusedAdamW.v1.")
        return optimizer


def find_blocks(config: dict[str, Any], key: str) -> Iterator[dict[str, Any]]:
    """Yield each nested block in which `key` is a string, such as an encoder's "name"."""
    if isinstance(config.get(key), str):
        yield config
    for value in config.values():
        if isinstance(value, dict):
            yield from find_blocks(value, key)
