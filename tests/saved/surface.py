"""Describing what the installed package offers, and comparing that with a release."""

import inspect
import json
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

import spacy
import srsly
import typer
from spacy.util import dict_to_dot

import spacy_gaosd
from spacy_gaosd.cli import app

from .fixtures import read_fixture

PROJECT = Path(__file__).parents[2] / "project.yml"
RESEARCH = {
    "commands": "analyse check-reward tabulate",
    "registry": "AttentionEncoder Classifier CRFHead DetectorScorer FeatureCRF LSTMHead "
    "NeighbourHead PointerHead StaticEncoder Voter WordEncoder WordLogReg",
    "factories": "generated_detector toxic_baseline",
    "project_vars": "analysed results sizes systems tags vectors",
    "project_commands": "analyse benchmark check-reward evaluate-detector glove prepare-detector "
    "run-experiments run-systems tabulate train-detector",
    "project_workflows": "detector experiments reproduce",
}
# Of these, only the default is free to change.
FREE_DEFAULTS = (
    "/--results/default",
    "project_vars/results/default",
    "project_vars/reward/default",
    "project_vars/data/default",
)


def describe_default(default, *, required=False):
    if required:
        return {"required": True}
    return {"default": json.loads(json.dumps(default, default=Path.as_posix))}


def describe_parameter(parameter):
    is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    if is_variadic:
        return {}
    return describe_default(parameter.default, required=parameter.default is parameter.empty)


def describe_function(name):
    found = {}
    parameters = inspect.signature(getattr(spacy_gaosd, name)).parameters
    for position, one in enumerate(parameters.values()):
        found[one.name] = {"kind": one.kind.name, **describe_parameter(one)}
        if one.kind < one.KEYWORD_ONLY:
            found[one.name]["position"] = position
    return found


@cache
def list_commands(group=None):
    """By the words that call them, such as "analyse errors"."""
    found = {}
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            found |= {f"{name} {inner}": one for inner, one in list_commands(command).items()}
        else:
            found[name] = command
    return found


def describe_command(name):
    found, position = {}, 0
    for one in list_commands()[name].params:
        entry = describe_default(one.default, required=one.required)
        if one.param_type_name == "argument":
            found[one.name] = entry | {"position": position, "nargs": one.nargs}
            position += 1
        else:
            entry |= {"is_flag": one.is_flag, "multiple": one.multiple}
            found |= dict.fromkeys([*one.opts, *one.secondary_opts], entry)
    return found


def describe_registered(name):
    group, name = name.split()
    assert name in entry_points(group=group).names, "It would need an import to be found."
    function = spacy.registry.get(group.partition("_")[2], name)
    parameters = inspect.signature(function).parameters
    return {key: describe_parameter(one) for key, one in parameters.items()}


def describe_factory(name):
    assert name in entry_points(group="spacy_factories").names
    config = spacy.blank("en").get_factory_meta(name).default_config
    return {key: describe_default(value) for key, value in dict_to_dot(config).items()}


@cache
def read_project():
    project = srsly.read_yaml(PROJECT)
    return {
        "project_vars": {name: {"default": value} for name, value in project["vars"].items()},
        "project_commands": {
            one["name"]: {"outputs": _list_written(one, project)} for one in project["commands"]
        },
        "project_workflows": {name: {"steps": one} for name, one in project["workflows"].items()},
    }


def _list_written(step, project):
    """A step that always runs declares no outputs, so its script has to name them."""
    if step["name"] == "get-assets":
        return [asset["dest"] for asset in project["assets"]]
    return step.get("outputs") or " ".join(step["script"]).split()


DESCRIBERS = {
    "functions": describe_function,
    "commands": describe_command,
    "registry": describe_registered,
    "factories": describe_factory,
}


def list_offered(*, research):
    """The release's (section, name) pairs, of the research code or of all the rest."""
    surface = read_fixture("surface")
    return [
        (section, name)
        for section in dict.fromkeys([*DESCRIBERS, *RESEARCH])
        for name in surface[section]
        if _is_research(section, name) == research
    ]


def broken_promises(section, name):
    now = DESCRIBERS[section](name) if section in DESCRIBERS else read_project()[section][name]
    return list(_compare(now, read_fixture("surface")[section][name], f"{section}/{name}"))


def _is_research(section, name):
    short = name.split(".")[1] if section == "registry" else name.split()[0]
    return short in RESEARCH.get(section, "").split()


def _compare(now, released, place):
    for key, old in released.items():
        here, new = f"{place}/{key}", now.get(key)
        # An option that can now be repeated still takes one value.
        if key == "required" or (key == "multiple" and new) or here.endswith(FREE_DEFAULTS):
            continue
        if key not in now:
            yield f"{here} is gone"
        elif key != "default" and isinstance(old, dict):
            yield from _compare(new, old, here)
        elif key == "outputs":
            yield from (f"{here} lacks {path}" for path in old if path not in new)
        elif old != ([step for step in new if step in old] if key == "steps" else new):
            yield f"{here} is {new!r}, but was {old!r}"
    for key in now.keys() - released.keys():
        if isinstance(now[key], dict) and now[key].get("required"):
            yield f"{place}/{key} is new and required"
