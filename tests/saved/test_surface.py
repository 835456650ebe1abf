"""All that a release's docs showed is still there. New things must be optional."""

from operator import attrgetter

import pytest

import spacy_gaosd
from spacy_gaosd.training.gaosd.reinforce import REMOVED_REWARD

from ..support.helpers import gaosd
from ..support.tiny_models import ROOT
from .fixtures import read_fixture
from .surface import broken_promises, list_offered

SURFACE = read_fixture("surface")
MODEL = "pipelines/ngram"
CALLS = {
    "scan": {"source": "texts.jsonl", "model": MODEL},
    "calibrate": {"source": "labelled.jsonl", "output": "calibrated", "model": MODEL},
    "audit": {"terms": ["Welsh"], "words": ["idiot"], "model": MODEL},
    "convert": {"source": "corpus/dev.csv", "output": "converted.spacy"},
    "adapt": {"corpus": "corpus/rated.spacy", "output": "adapted", "model": MODEL, "force": True},
}
# What was changed on purpose, and the words of its upgrade step in the changelog.
UPGRADES = {
    "results/adapt/has_gain": 'In place of `has_gain`, use `verdict == "better"`',
    **dict.fromkeys(
        [
            *(f"commands/adapt/--{name}" for name in ("augment", "generator", "epochs")),
            *(f"functions/adapt/{name}" for name in ("augment", "generator", "epochs", "seed")),
        ],
        "`--augment`, `--generator`, `--epochs` and `--seed` are gone",
    ),
    f"registry/spacy_misc {REMOVED_REWARD}": "`PerSampleReward` is gone",
    "project_vars/generated/default": "give `--vars.generated corpus/generated`",
    "project_commands/distil/outputs lacks spacy_gaosd/ready_made": "`spacy_gaosd/weights/fast`",
    "project_workflows/ready-made/steps": "to distil your own, run `gaosd distil",
}


@pytest.mark.parametrize(
    ("section", "name"), [v for v in list_offered(research=False) if "/".join(v) not in UPGRADES]
)
def test_it_is_still_offered(section, name):
    changed = {message.partition(" is ")[0] for message in broken_promises(section, name)}
    assert changed == {place for place in UPGRADES if place.startswith(f"{section}/{name}/")}


def test_each_change_has_its_upgrade_step():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert [step for step in UPGRADES.values() if step not in changelog] == []


def test_the_functions_are_still_exported():
    assert set(SURFACE["functions"]) <= set(spacy_gaosd.__all__)


@pytest.mark.parametrize("name", SURFACE["results"])
def test_a_result_has_its_documented_attributes(name, in_released):
    result = getattr(spacy_gaosd, name)(**CALLS[name])
    attrgetter(*(v for v in SURFACE["results"][name] if f"results/{name}/{v}" not in UPGRADES))(
        result
    )


@pytest.mark.parametrize("run", SURFACE["train_keys"])
def test_train_accepts_every_key(run, in_released):
    arguments = (v for v in SURFACE["train_keys"][run] if REMOVED_REWARD not in v)
    assert gaosd(*arguments) is None
