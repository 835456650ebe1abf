"""A run's settings: a spaCy config, with a profile's changes laid over it."""

import configparser
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import reduce
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from confection import ConfigValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from spacy.util import dict_to_dot, dot_to_object, load_config, load_config_from_str, registry
from thinc.api import Config

from ..core.errors import InputError
from ..core.posts import Post
from ..models.devices import default_device
from ..models.optimizer import FusedAdamW

# The rest of a spaCy config is for `spacy train`. Changing it here would silently do nothing.
_READ_BY_THE_LOOP = (
    "paths.train",
    "paths.dev",
    "paths.held_out",
    "paths.test",
    "paths.ratings",
    "system.seed",
    "nlp.*",
    "components.*",
    "training.optimizer.*",
    "training.dropout",
    "generator.*",
    "dual.*",
    "extra.*",
)
MODEL_SETTINGS = {
    "encoder": "components.toxic_spancat.model.encoder.name",
    "generator": "generator.name",
}
_MAY_BE_NEW = ("extra.*.*", "dual.judge.*", "*.@architectures", "*.transformer_config.*")


Block = TypeVar("Block", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Stage(Strict):
    """An item of dual.stages."""

    learn: Literal["all", "spans", "comments", "own-spans"] = "all"
    epochs: int = Field(default=1, ge=1)
    head_only: bool = False
    posts: int | None = Field(default=None, ge=1)

    def draw(self, posts: Sequence[Post]) -> list[Post]:
        """An epoch's posts. If there are too few, they repeat."""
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
        """Its stage, and how many of that stage's epochs come before it."""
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
    profile: str
    pipeline: Config
    paths: Paths
    training: Training
    generator: GeneratorSettings
    dual: DualSettings
    extra: dict[str, ExtraSource]

    @property
    def model_names(self) -> list[str]:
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


def choose_profile(requested: str, data: str = "") -> tuple[str, str]:
    """Return the profile's name, and why it was chosen."""
    if requested != "auto":
        return requested, "as requested"
    if default_device().type == "cuda":
        return "paper", "because there is a CUDA GPU"
    # Other data may be of another language or policy than the judge's, or be the papers' alone.
    return "judged" if data == "sites" else "cpu", "because there is no CUDA GPU"


def model_overrides(**names: str) -> dict[str, str]:
    """An empty name leaves the profile's choice."""
    settings = MODEL_SETTINGS | {"reward": "dual.reward.@misc"}
    return {settings[kind]: name for kind, name in names.items() if name}


def load_settings(
    config_path: Path, profile: str, overrides: dict[str, Any], data: str = ""
) -> RunSettings:
    """Lay `profiles/<profile>.cfg`, `data/<data>.cfg` and then the overrides over the config."""
    profile = choose_profile(profile, data)[0]
    try:
        config = load_config(config_path)
    except (ConfigValidationError, configparser.Error, UnicodeError) as error:
        raise InputError(f"{config_path} is not a spaCy config.\n{str(error).strip()}") from None
    changes = _read_overlay("profile", config_path.parent / "profiles", profile)
    if data:
        changes |= _read_overlay("data config", config_path.parent / "data", data)
    changes |= overrides
    for key in changes:
        if not any(fnmatchcase(key, pattern) for pattern in _READ_BY_THE_LOOP):
            raise InputError(
                f"The dual loop does not read {key}. It reads: {' '.join(_READ_BY_THE_LOOP)}"
            )
    config.setdefault("generator", {})
    config.setdefault("extra", {})
    _make_room(config, changes)
    config.setdefault("dual", {}).setdefault("reward", DualSettings().reward)
    config = load_config_from_str(config.to_str(), overrides=changes)
    values = config.interpolate()
    for split in ["train", "dev"]:
        if not values.get("paths", {}).get(split):
            raise InputError(f"Name the {split} corpus with --paths.{split} FILE.spacy.")
    # The saved pipeline keeps this config. It should not say where its data or generator were.
    del config["generator"], config["dual"], config["extra"]
    # The loop sets the rate itself, and `nlp.resume_training()` should get a constant one.
    config["training"].get("optimizer", {}).pop("total_steps", None)
    config["paths"] = dict.fromkeys(config["paths"])
    return RunSettings(
        profile,
        config,
        _check_block(Paths, "paths", values),
        _check_block(Training, "training", values),
        _check_block(GeneratorSettings, "generator", values),
        _check_block(DualSettings, "dual", values),
        {name: _check_block(ExtraSource, f"extra.{name}", values) for name in values["extra"]},
    )


def _make_room(config: Config, changes: dict[str, Any]) -> None:
    """Add the blocks that are new, and empty those whose layer is replaced by another kind."""
    for key, value in sorted(changes.items(), key=lambda change: change[0].count(".")):
        *path, name = key.split(".")
        if any(fnmatchcase(key, pattern) for pattern in _MAY_BE_NEW):
            block = reduce(lambda outer, part: outer.setdefault(part, {}), path, config)
            if name == "@architectures" and block.get(name) != value:
                block.clear()


def _read_overlay(kind: str, folder: Path, name: str) -> dict[str, Any]:
    path = folder / f"{name}.cfg"
    if not path.is_file():
        known = ", ".join(sorted(file.stem for file in path.parent.glob("*.cfg"))) or "none"
        raise InputError(f"There is no {kind} {path.stem!r} in {path.parent}. It has: {known}.")
    return dict_to_dot(Config().from_disk(path, interpolate=False))


def _check_block(schema: type[Block], name: str, config: Config) -> Block:
    try:
        return schema.model_validate(dot_to_object(config, name))
    except ValidationError as error:
        problem = error.errors()[0]
        setting = ".".join([name, *map(str, problem["loc"][:3])])
        raise InputError(f"Bad setting {setting}: {problem['msg']}.") from None


def find_blocks(config: dict[str, Any], key: str) -> Iterator[dict[str, Any]]:
    """Each block that has this setting, such as "name" for a pretrained encoder."""
    if isinstance(config.get(key), str):
        yield config
    for value in config.values():
        if isinstance(value, dict):
            yield from find_blocks(value, key)
