"""All that the release offered is still there. New things must be optional."""

from operator import attrgetter

import pytest

import spacy_gaosd

from ..helpers import gaosd
from .saved import read_fixture
from .surface import broken_promises, list_offered

SURFACE = read_fixture("surface")
MODEL = "pipelines/ngram"
CALLS = {
    "scan": {"source": "texts.jsonl", "model": MODEL},
    "calibrate": {"source": "labelled.jsonl", "output": "calibrated", "model": MODEL},
    "audit": {"terms": ["Welsh"], "words": ["idiot"], "model": MODEL},
    "convert": {"source": "corpus/dev.csv", "output": "converted.spacy"},
    "adapt": {"corpus": "corpus/rated.spacy", "output": "adapted", "model": MODEL, "epochs": 1},
}


@pytest.mark.parametrize(("section", "name"), list_offered(research=False))
def test_it_is_still_offered(section, name):
    assert broken_promises(section, name) == []


def test_the_functions_are_still_exported():
    assert set(SURFACE["functions"]) <= set(spacy_gaosd.__all__)


@pytest.mark.parametrize("name", SURFACE["results"])
def test_a_result_has_its_documented_attributes(name, in_released):
    result = getattr(spacy_gaosd, name)(**CALLS[name])
    attrgetter(*SURFACE["results"][name])(result)


@pytest.mark.parametrize("run", SURFACE["train_keys"])
def test_train_accepts_every_key(run, in_released):
    assert gaosd(*SURFACE["train_keys"][run]) is None
