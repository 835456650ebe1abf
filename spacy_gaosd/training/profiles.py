"""Reading a run's settings: a spaCy config, with a profile's changes laid over it."""

import configparser
from fnmatch import fnmatchcase
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

from confection import ConfigValidationError
from pydantic import BaseModel, ValidationError
from spacy.util import dict_to_dot, dot_to_object, load_config, load_config_from_str
from thinc.api import Config

from ..core.errors import InputError
from ..models.devices import default_device
from .settings import DualSettings, ExtraSource, GeneratorSettings, Paths, RunSettings, Training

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


def choose_profile(requested: str, data: str = "") -> tuple[str, str]:
    """Return the profile's name, and why it was chosen."""
    if requested != "auto":
        return requested, "as requested"
    if default_device().type == "cuda":
        return "paper", "because there is a CUDA GPU"
    # Other data may be of another language or policy than the judge's, or be the papers' alone.
    return "judged" if data == "sites" else "cpu", "because there is no CUDA GPU"


def model_overrides(**names: str) -> dict[str, str]:
    """Turn model and reward names into config overrides. An empty name overrides nothing."""
    settings = MODEL_SETTINGS | {"reward": "dual.reward.@misc"}
    return {settings[kind]: name for kind, name in names.items() if name}


def load_settings(
    config_path: Path, profile: str, overrides: dict[str, Any], data: str = ""
) -> RunSettings:
    """Load a config, and apply `profiles/<profile>.cfg`, `data/<data>.cfg` and the overrides."""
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
    """Add the blocks that `changes` needs, and empty any block whose architecture it replaces."""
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
