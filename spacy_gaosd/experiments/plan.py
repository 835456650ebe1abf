"""The file that lists the experiments."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..dual.settings import RunSettings, load_settings, model_overrides
from ..errors import InputError, require_choice

_SPLITS = ("train", "dev", "test")


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    profile: str
    data: str = ""
    seeds: list[int] = Field(min_length=1)
    settings: dict[str, Any] = {}


class System(Recipe):
    system: str = Field(pattern=r"^[\w.-]+$")


class RewardCheck(Recipe):
    rewards: dict[str, dict[str, Any]] = Field(min_length=1)


class Plan(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    parts: list[Any] = []
    runs: list[System] = []
    reward_check: RewardCheck | None = None


class Run(NamedTuple):
    name: str
    system: str
    recipe: Recipe
    seed: int

    @property
    def identity(self) -> dict[str, Any]:
        """A saved result that has the same values is this run's."""
        return {"seed": self.seed, **self.recipe.model_dump(exclude={"seeds", "system"})}

    def load_settings(self, config: Path, corpus: Path) -> RunSettings:
        paths = {f"paths.{split}": str(corpus / f"{split}.spacy") for split in _SPLITS}
        overrides = paths | self.recipe.settings | {"system.seed": self.seed}
        return load_settings(config, self.recipe.profile, overrides, self.recipe.data)


def read_plan(path: Path, *, encoder: str = "", generator: str = "") -> Plan:
    """The models, if they are named, take the place of every run's."""
    text = path.read_bytes()
    try:
        plan = Plan.model_validate(srsly.yaml_loads(text))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path}: bad value for {place}: {problem['msg']}.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    for recipe in [*plan.runs, *filter(None, [plan.reward_check])]:
        recipe.settings.update(model_overrides(encoder=encoder, generator=generator))
    return plan


def list_runs(plan: Plan, systems: Collection[str] = (), sizes: Collection[str] = ()) -> list[Run]:
    """In the file's order. No systems, or no sizes, means all of them."""
    for name in systems:
        require_choice("The system", name, dict.fromkeys(one.system for one in plan.runs))
    for size in sizes:
        require_choice("The size", size, dict.fromkeys(map(_size, plan.runs)))
    runs = [
        Run(f"{one.system}-{_size(one)}-seed{seed}", one.system, one, seed)
        for one in plan.runs
        for seed in one.seeds
        if one.system in (systems or [one.system]) and _size(one) in (sizes or [_size(one)])
    ]
    names = [run.name for run in runs]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two runs would write {name}.json. Give one another system name.")
    return runs


def _size(recipe: Recipe) -> str:
    return str(recipe.settings.get("dual.train_size") or "all")
