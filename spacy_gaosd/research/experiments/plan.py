"""The file that lists the experiments."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple, Self

import srsly
from pydantic import Field, model_validator
from spacy.util import load_config
from thinc.api import Config

from ...core.errors import InputError, require_choice
from ...training.checkpoint import hash_local_models
from ...training.gaosd.reinforce import make_reward
from ...training.profiles import MODEL_SETTINGS, load_settings
from ...training.settings import RunSettings, Strict
from .records import check_file


class Folders(NamedTuple):
    configs: Path
    corpus: Path
    output: Path
    results: Path

    @property
    def generators(self) -> Path:
        return self.output / "generators"

    def split(self, name: str) -> Path:
        return self.corpus / f"{name}.spacy"


class Recipe(Strict):
    """How to train one system, as the experiments file gives it."""

    profile: str = ""
    data: str = ""
    # A whole config for `spacy train`, in place of a profile and a data config.
    config: str = ""
    seeds: list[int] = Field(min_length=1)
    settings: dict[str, Any] = Field(default={})
    # Without it, the threshold is chosen after training.
    threshold: float | None = Field(default=None, ge=0, le=1)
    # The folder of the panel's files, if the run is to be scored on it too.
    panel: str | None = None
    # The setting that each of the command's options, such as --encoder, replaces.
    takes: dict[str, str] = MODEL_SETTINGS

    @model_validator(mode="after")
    def _require_one_source(self) -> Self:
        if bool(self.profile) == bool(self.config):
            raise ValueError("give either a profile or a config")
        if self.config and (self.data or self.panel or self.threshold is not None):
            raise ValueError("data, panel and threshold go with a profile")
        return self


class System(Recipe):
    system: str = Field(pattern=r"^[\w.-]+$")


class RewardCheck(Recipe):
    rewards: dict[str, dict[str, Any]] = Field(min_length=1)


class Plan(Strict):
    parts: list[Any] = Field(default=[])
    # If true, a run's name includes its encoder or vectors, so that such variants are all kept.
    models_in_names: bool = False
    runs: list[System] = Field(default=[])
    reward_check: RewardCheck | None = None


class Run(NamedTuple):
    """One recipe with one seed."""

    name: str
    system: str
    recipe: Recipe
    seed: int

    @property
    def identity(self) -> dict[str, Any]:
        """The values that identify this run. A saved result that has them all belongs to it."""
        unused = {"profile", "data"} if self.recipe.config else {"config"}
        values = self.recipe.model_dump(
            exclude={"seeds", "system", "takes", *unused}, exclude_none=True
        )
        models = hash_local_models(
            str(self.recipe.settings.get(key, "")) for key in self.recipe.takes.values()
        )
        return {"seed": self.seed, **values, **({"local_models": models} if models else {})}

    def load_settings(self, folders: Folders) -> RunSettings:
        overrides = self._overrides(folders, "train", "dev", "test")
        config = folders.configs / "tagger.cfg"
        return load_settings(config, self.recipe.profile, overrides, self.recipe.data)

    def load_config(self, folders: Folders) -> Config:
        overrides = self._overrides(folders, "train", "dev")
        return load_config(folders.configs / self.recipe.config, overrides)

    def check(self, folders: Folders) -> None:
        """Load the run's settings, so that a bad one raises an error before any training."""
        if self.recipe.config:
            self.load_config(folders)
        else:
            make_reward(self.load_settings(folders).dual.reward)

    def _overrides(self, folders: Folders, *splits: str) -> dict[str, Any]:
        paths = {f"paths.{name}": str(folders.split(name)) for name in splits}
        return paths | self.recipe.settings | {"system.seed": self.seed}


def read_plan(path: Path, **models: str) -> Plan:
    """Read the experiments file. Each of `models` replaces the default in the runs that take it."""
    text = path.read_bytes()
    try:
        content = srsly.yaml_loads(text)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    plan = check_file(path, Plan, content)
    for recipe in [*plan.runs, *filter(None, [plan.reward_check])]:
        recipe.settings.update(
            {setting: models[kind] for kind, setting in recipe.takes.items() if models.get(kind)}
        )
    return plan


def list_runs(plan: Plan, systems: Collection[str] = (), sizes: Collection[str] = ()) -> list[Run]:
    """Return the runs of these systems and sizes, in file order. An empty filter keeps all."""
    for name in systems:
        require_choice("The system", name, dict.fromkeys(one.system for one in plan.runs))
    for size in sizes:
        require_choice("The size", size, dict.fromkeys(map(_size, plan.runs)))
    runs = [
        Run(_name(one, seed, with_models=plan.models_in_names), one.system, one, seed)
        for one in plan.runs
        for seed in one.seeds
        if one.system in (systems or [one.system]) and _size(one) in (sizes or [_size(one)])
    ]
    by_name: dict[str, Run] = {}
    for run in runs:
        if by_name.setdefault(run.name, run).identity != run.identity:
            raise InputError(f"Two runs would write {run.name}.json. Give one another system name.")
    return list(by_name.values())


def _name(one: System, seed: int, *, with_models: bool) -> str:
    models = [one.settings[key] for key in one.takes.values() if key in one.settings]
    short = [re.sub(r"[^\w.-]", "_", Path(name).name) for name in models if with_models]
    return "-".join([one.system, _size(one), f"seed{seed}", *short])


def _size(recipe: Recipe) -> str:
    return str(recipe.settings.get("dual.train_size") or "all")
