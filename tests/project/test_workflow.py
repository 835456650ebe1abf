"""`spacy project run`, in a copy of the project with tiny models and made-up assets."""

import csv
import hashlib
import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
import srsly
import typer
from weasel.util import load_project_config

from spacy_gaosd.cli import app
from spacy_gaosd.core.posts import KINDS
from spacy_gaosd.formats.corpus import read_corpus

from ..support.helpers import characters, gaosd
from ..support.projects import run, run_project
from ..support.tiny_models import ROOT


@pytest.fixture(scope="module")
def output(project):
    return run_project(project, "all", "--vars.seed", 7)


def test_all_says_what_it_does(output):
    assert "Profile tiny, as requested" in output
    assert "It is optional, so the workflow goes on." in output
    assert "Epoch    Loss  Dev F1  Reward   Kept  Time left" in output


def test_the_profile_decides_the_reward_unless_the_var_names_one(project, output):
    history = json.loads((project / "training" / "history.json").read_text())
    # The paper's reward is the default, and has no KL.
    assert history["epochs"][0]["kl"] is None
    named = "spacy-gaosd.DisagreementReward.v1"
    assert f"--reward {named}" in run_project(project, "train", "--vars.reward", named, "--dry")


@pytest.mark.parametrize("is_posix", [True, False], ids=["posix", "windows"])
def test_every_step_gets_a_path_whole(is_posix, tmp_path):
    path = "C:/Ann's own files/x"
    names = [
        "comments",
        "encoder",
        "generator",
        "generated",
        "teacher",
        "vectors",
        "tags",
        "analysed",
        "results",
    ]
    shutil.copy(ROOT / "project.yml", tmp_path)
    overrides = {f"vars.{name}": path for name in names}
    commands = load_project_config(tmp_path, overrides=overrides)["commands"]
    group, seen = typer.main.get_command(app), 0
    for line in (line for command in commands for line in command["script"]):
        arguments = shlex.split(line, posix=is_posix)
        if arguments[:3] == ["python", "-m", "spacy_gaosd"]:
            arguments = group.resolve_command(group.make_context("gaosd", ["scan"]), arguments[3:])[
                2
            ]
        seen += sum(one.startswith(path) for one in arguments)
        assert not [one for one in arguments if {*"'\""} & {*one.removeprefix(path)}], line
    assert seen == sum(line.count(path) for command in commands for line in command["script"]) > 15


def test_distil_is_run_again_when_the_generated_posts_change(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    config = load_project_config(tmp_path)
    step = next(one for one in config["commands"] if one["name"] == "distil")
    assert config["vars"]["generated"] in {*step["deps"]} & {*config["directories"]}


def test_every_step_uses_the_seed(project, output):
    assert "posts, drawn with seed 7" in output
    assert spacy.load(project / "training" / "model-best").config["system"]["seed"] == 7
    [run_folder] = project.glob("corpus/generated/tiny-*")
    assert run_folder.name.startswith("tiny-seed7-")
    assert len(read_corpus(run_folder / "epoch-03.spacy")) > 0


def test_the_sources_heads_are_merged_and_the_flag_is_at_a_half(project, output):
    nlp = spacy.load(project / "training" / "model-best")
    assert set(nlp("Hello").cats) == {"toxic", *KINDS}
    assert nlp.get_pipe("toxic_spancat").cfg["flag_threshold"] == 0.5


def test_evaluate_agrees_with_the_official_formula_on_the_raw_csv(project, output):
    nlp = spacy.load(project / "training" / "model-best")
    with (project / "assets" / "tsd_test.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    total = 0
    for row, doc in zip(rows, nlp.pipe(row["text"] for row in rows), strict=True):
        gold, found = set(json.loads(row["spans"])), characters(doc.spans["toxic"].attrs["offsets"])
        total += 2 * len(gold & found) / (len(gold) + len(found)) if gold or found else 1
    f1 = total / len(rows)
    assert f1 > 0.5
    assert f"SPAN F   {100 * f1:.2f}" in output
    saved = json.loads((project / "metrics" / "test.json").read_text())
    assert saved["spans_toxic_char_f"] == pytest.approx(f1)


def test_the_wheels_work_offline_outside_the_project(project, output, tmp_path):
    wheels = sorted(project.glob("packages/*.whl"))
    assert [wheel.name.partition("-")[0] for wheel in wheels] == ["en_toxic_spans", "spacy_gaosd"]
    run(project, "-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path, *wheels)
    script = (
        "import sys, spacy\n"
        "doc = spacy.load('en_toxic_spans')('What an idiot.')\n"
        "print(list(doc.spans['toxic']), sys.modules['spacy_gaosd'].__file__)\n"
        "print({'spacy_gaosd.training', 'spacy_gaosd.research'} & set(sys.modules))"
    )
    printed = run(project, "-c", script, cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert printed == f"[idiot] {tmp_path / 'spacy_gaosd' / '__init__.py'}\nset()\n"


def test_the_readmes_python_prints_what_it_says(project, output, monkeypatch, capsys):
    code = (ROOT / "README.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    monkeypatch.chdir(project)
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]


def test_the_pipeline_and_its_copies_credit_only_what_it_learnt_from(project, output, tmp_path):
    best = project / "training" / "model-best"
    meta = srsly.read_json(best / "meta.json")
    # Of the table's sources, only two files of news are among the made-up assets.
    assert [source["name"].split()[0] for source in meta["sources"]] == [
        *["bert", "gpt2", "SemEval-2021", "news", "Model-written"]
    ]
    assert gaosd("quantize", best, tmp_path / "int8") is None
    options = ["--swapped", 0, "--epochs", 1]
    options += ["--cache", tmp_path / "labels"]
    texts = project / "corpus" / "sites" / "train"
    assert gaosd("distil", tmp_path / "int8", texts, tmp_path / "small", *options) is None
    for folder in [tmp_path / "int8", tmp_path / "small", *project.glob("packages/en_*[0-9]")]:
        copied = srsly.read_json(folder / "meta.json")
        assert (copied["license"], copied["sources"]) == (meta["license"], meta["sources"])


def test_each_workflow_that_ships_has_its_training_credit_the_sources():
    project = srsly.read_yaml(ROOT / "project.yml")
    scripts = {command["name"]: command["script"] for command in project["commands"]}
    for workflow in ["ready-made", "shipped", "multilingual"]:
        lines = [line for step in project["workflows"][workflow] for line in scripts[step]]
        distilling = [line for line in lines if "spacy_gaosd distil " in line]
        training = [line for line in lines if "spacy_gaosd train " in line]
        assert all("--sources configs/sources.yml" in line for line in distilling)
        assert distilling or all("--assets assets" in line for line in training)


def test_no_wheel_holds_a_generator_or_a_corpus(project, output):
    for wheel in project.glob("packages/*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            assert not [name for name in archive.namelist() if name.endswith((".pt", ".spacy"))]


def test_the_same_vars_skip_and_another_seed_reruns(project, output):
    planned = run_project(project, "all", "--vars.seed", 7, "--dry")
    # Only the step that looks for missing files.
    assert re.findall("Running command: .* -m (.*)", planned) == ["spacy_gaosd assets"]
    planned = run_project(project, "all", "--vars.seed", 8, "--dry")
    assert "held-out.spacy --seed 8" in planned
    assert "--system.seed 8" in planned


def test_glove_becomes_a_pipeline_of_vectors(project):
    (project / "vectors").mkdir()
    with zipfile.ZipFile(project / "vectors" / "glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "the 1\nidiot 2\n")
        archive.writestr("glove.6B.300d.txt", "the 1 0\nidiot 0.5 -2\n")
    command = [sys.executable, "-m", "spacy", "project", "run", "glove"]
    refused = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert "glove.6B.zip has the wrong checksum" in refused.stderr

    definition = srsly.read_yaml(project / "project.yml")
    content = (project / "vectors" / "glove.6B.zip").read_bytes()
    definition["assets"][-1]["checksum"] = hashlib.md5(content).hexdigest()
    srsly.write_yaml(project / "project.yml", definition)
    run_project(project, "glove")
    assert spacy.load(project / "vectors" / "glove").vocab["idiot"].vector.tolist() == [0.5, -2]


def test_demo_runs_the_whole_loop_and_leaves_real_results_alone(project, output):
    weights = project / "training" / "model-best" / "toxic_spancat" / "model"
    before = weights.read_bytes()
    assert "Its scores mean nothing" in run_project(project, "demo").splitlines()[-1]
    assert weights.read_bytes() == before
    assert list(project.glob("corpus/generated/demo-*/epoch-03.spacy"))
    assert list(project.glob("training/demo/*.whl"))
    assert json.loads((project / "metrics" / "demo.json").read_text())["spans_toxic_char_f"] > 0.5
