"""A run's settings: a spaCy config, with a profile's changes laid over it."""

import configparser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import reduce
from pathlib import Path
from typing import Any, Self, TypeVar

import torch
from catalogue import RegistryError
from confection import ConfigValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from spacy.util import dict_to_dot, dot_to_object, load_config, load_config_from_str, registry
from thinc.api import Config

from ..errors import InputError
from ..generation.settings import GeneratorSettings
from ..optimizer import FusedAdamW
from .rewards import Reward
from .stages import Place, Stage, list_places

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
_MAY_BE_NEW = ("extra.*.*", "*.@architectures", "*.transformer_config.*")

Block = TypeVar("Block", bound=BaseModel)


class DualSettings(BaseModel):
    """The [dual] block of a profile."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    epochs: int = Field(default=5, ge=1)
    patience: int = Field(default=2, ge=1)
    keep_last: bool = False
    batch_pieces: int = Field(default=1024, ge=1)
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
    stages: list[Stage] = []

    @model_validator(mode="after")
    def _count_the_stages_epochs(self) -> Self:
        if not self.stages:
            return self
        if self.samples != 0 or "epochs" in self.model_fields_set:
            raise ValueError("with stages, set samples to 0 and leave epochs out")
        # An earlier stage's dev F1 says nothing about where the last will end.
        self.__dict__.update(epochs=len(list_places(self.stages)), keep_last=True)
        return self

    def place_of(self, epoch: int) -> Place:
        return list_places(self.stages or [Stage(epochs=self.epochs)])[epoch - 1]


class Paths(BaseModel):
    train: Path
    dev: Path
    held_out: Path | None = None
    test: Path | None = None
    ratings: Path | None = None


class ExtraSource(BaseModel):
    """A block in [extra]."""

    model_config = ConfigDict(extra="forbid", frozen=True)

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

    def make_optimizer(self) -> FusedAdamW:
        optimizer = registry.resolve({"optimizer": self.training.optimizer})["optimizer"]
        if not isinstance(optimizer, FusedAdamW):
            raise InputError("The dual loop needs the optimizer spacy-gaosd.FusedAdamW.v1.")
        return optimizer

    def make_reward(self) -> Reward:
        return registry.resolve({"reward": self.dual.reward})["reward"]


def choose_profile(requested: str, device: torch.device) -> tuple[str, str]:
    """Return the profile's name, and why it was chosen."""
    if requested != "auto":
        return requested, "as requested"
    if device.type == "cuda":
        return "paper", "because there is a CUDA GPU"
    return "cpu", "because there is no CUDA GPU"


def model_overrides(*, encoder: str, generator: str) -> dict[str, str]:
    names = {"encoder": encoder, "generator": generator}
    return {MODEL_SETTINGS[kind]: name for kind, name in names.items() if name}


@contextmanager
def reporting_config_errors() -> Iterator[None]:
    try:
        yield
    except (ConfigValidationError, configparser.Error, RegistryError) as error:
        raise InputError(str(error).strip()) from error


def load_settings(
    config_path: Path, profile: str, overrides: dict[str, Any], data: str = ""
) -> RunSettings:
    """Lay `profiles/<profile>.cfg`, `data/<data>.cfg` and then the overrides over the config."""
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
