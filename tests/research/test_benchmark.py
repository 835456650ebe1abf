"""That the benchmark runs and counts right. No test depends on how long anything takes."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from spacy_gaosd.research.benchmark import runner, trials
from spacy_gaosd.research.benchmark.compute import time_training
from spacy_gaosd.research.benchmark.setup import set_up_systems
from spacy_gaosd.research.benchmark.trials import load_system

from ..support.helpers import gaosd


def test_the_rivals_run_and_the_work_is_counted(saved_pipeline, tmp_path):
    stock, hugging_face, ours, *_ = set_up_systems(saved_pipeline, ["you idiot"], tmp_path)
    # Four pieces, through four 32 x 32 matrices and two of 32 x 64.
    assert stock.operations == ours.operations == 2 * 4 * (4 * 32 * 32 + 2 * 32 * 64)
    assert load_system(stock)[0](["you idiot", "fine"]) == 2
    assert load_system(hugging_face)[0](["you idiot", "fine"]) == [[], []]


def test_the_command_reports_every_system(saved_pipeline, corpora, tmp_path, monkeypatch):
    # A process for each trial would spend minutes on imports.
    monkeypatch.setattr(runner, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(trials, "_WORD_COUNTS", (10, 100))
    output = tmp_path / "speed.json"
    assert gaosd("benchmark", saved_pipeline, corpora, output, "--limit", 5) is None
    systems = json.loads(output.read_text())["systems"]
    assert list(systems) == [
        "stock spancat",
        "Hugging Face pipeline",
        "transformer",
        "int8",
        "fast",
    ]
    speeds = [own["posts_per_second"] for own in systems.values()]
    assert systems["fast"]["times_stock"] == pytest.approx(speeds[-1] / speeds[0])
    assert list(systems["fast"]["scan"]) == ["5", "50", "500"]


def test_each_training_stage_is_timed(configs, models, corpora, tmp_path):
    config = (configs / "tagger.cfg").read_text()
    (tmp_path / "profiles").mkdir()
    (tmp_path / "tagger.cfg").write_text(
        config.replace("sentence-transformers/all-MiniLM-L6-v2", str(models / "bert"))
    )
    profile = (configs / "profiles" / "tiny.cfg").read_text()
    (tmp_path / "profiles" / "tiny.cfg").write_text(
        profile.replace("[generator]", f'[generator]\nname = "{models / "gpt2"}"')
    )
    stages = time_training(tmp_path / "tagger.cfg", "tiny", corpora, tmp_path / "run")
    assert list(stages) == ["fine_tune", "sample", "train", "reward", "reinforce", "dev"]
