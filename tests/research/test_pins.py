"""The detector, the baselines and Detoxify's model are loaded at their pinned commits."""

import runpy
import shutil
import sys
from unittest.mock import patch

import spacy
import srsly

from spacy_gaosd.research.benchmark.scorers import load_scorer
from spacy_gaosd.research.detector.surprisal import SurprisalEncoder

from ..support.helpers import gaosd
from ..support.tiny_models import BERT, DETOXIFY, GPT2, ROOT


def test_the_detectors_language_model(hub):
    encoder = SurprisalEncoder(GPT2)
    encoder.load_pretrained()
    assert encoder.transformer.config.n_embd == 32


def test_detoxify_as_a_scorer_and_behind_its_server(hub):
    assert list(load_scorer("detoxify", DETOXIFY).score(["you idiot"])[0]) == ["toxic"]
    with patch("uvicorn.run"), patch.object(sys, "argv", ["", DETOXIFY, "127.0.0.1", "0"]):
        names = runpy.run_module("spacy_gaosd.research.benchmark.plain_server", run_name="__main__")
    assert names["classify"]("you idiot")[0]["label"] == "toxic"


def test_stock_spancat_keeps_the_name_in_its_config(hub, corpora, tmp_path):
    plan = shutil.copytree(ROOT / "configs", tmp_path / "configs") / "reproduce.yml"
    [run] = [one for one in srsly.read_yaml(plan)["runs"] if one["system"] == "stock-spancat"]
    run["settings"] = {"training.max_steps": 1, "training.eval_frequency": 1}
    srsly.write_yaml(plan, {"runs": [run]})
    folders = ["--corpus", corpora, "--output", tmp_path, "--results", tmp_path / "results"]
    assert gaosd("experiment", plan, "--encoder", BERT, *folders) is None
    [path] = tmp_path.glob("*/model-best/config.cfg")
    assert spacy.util.load_config(path)["components"]["transformer"]["model"]["name"] == BERT
