"""What release bc5005f saved still loads, and gives the same results."""

import json
import math
from pathlib import Path

import pytest
import spacy
from spacy.training import Corpus

from spacy_gaosd.pipeline.loading import find_tagger

from ..support.helpers import gaosd
from .fixtures import PRODUCT, RESEARCH, changed_outputs, differences, outputs, read_fixture

EXPECTED = read_fixture("expected")


@pytest.mark.parametrize("name", [*PRODUCT, *RESEARCH])
def test_a_pipeline_gives_the_same_outputs_and_again_once_saved(name, released, tmp_path):
    nlp = spacy.load(released / "pipelines" / name)
    assert changed_outputs(nlp, name) == []
    nlp.to_disk(tmp_path)
    assert changed_outputs(spacy.load(tmp_path), name) == []


def test_an_assigned_threshold_is_kept(released):
    nlp = spacy.load(released / "pipelines" / "assigned-threshold")
    assert nlp.get_pipe("toxic_spancat").cfg["threshold"] == 0.25


@pytest.mark.parametrize("name", ["ngram", "transformer"])
def test_a_pipeline_can_be_trained_further(name, released):
    nlp = spacy.load(released / "pipelines" / name)
    examples = list(Corpus(released / "corpus" / "rated.spacy", limit=16)(nlp))
    losses = nlp.update(examples, sgd=nlp.resume_training())
    assert 0 < losses["toxic_spancat"] < math.inf
    assert changed_outputs(nlp, name)


def test_an_int8_pipeline_runs_under_a_torch_head_and_says_why_it_cannot_learn(in_released):
    model = find_tagger(spacy.load("pipelines/int8")).trainable_model()
    model.torch_module.to("meta")
    assert all(one.is_meta for one in model.encoder.encode(model.split(["you idiot"])))
    nlp = spacy.load("pipelines/int8")
    with pytest.raises(ValueError, match="cannot be trained"):
        nlp.update(list(Corpus("corpus/rated.spacy", limit=2)(nlp)), sgd=nlp.resume_training())


def test_scan_writes_the_same_rows(in_released):
    assert gaosd("scan", "texts.jsonl", "--model", "pipelines/ngram", "--output", "o.jsonl") is None
    rows = list(map(json.loads, Path("o.jsonl").read_bytes().splitlines()))
    # The file's scores are rounded, so their last digit may differ.
    assert differences(rows, EXPECTED["scan"], 2e-4) == []


def test_a_stopped_run_resumes_to_the_same_end(in_released, capsys):
    """Its losses also show that the corpora's spans, ratings and labels are read as they were."""
    expected = EXPECTED["resumed"]
    assert gaosd(*expected["command"]) is None
    assert "Resuming with 1 of" in capsys.readouterr().out

    epochs = json.loads(Path("training/history.json").read_text())["epochs"]
    assert [epoch["loss"] for epoch in epochs] == pytest.approx(expected["losses"], abs=1e-4)
    found = outputs(spacy.load("training/model-trained"), EXPECTED["texts"])
    assert [one["cats"]["toxic"] for one in found] == pytest.approx(expected["scores"], abs=1e-4)
