"""`spacy project run`, in a copy of the project with tiny models and made-up assets."""

import csv
import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
import srsly

from spacy_gaosd.data.corpus import read_corpus

from .assets import write_assets
from .helpers import characters
from .tiny_models import DEMO, ROOT


@pytest.fixture(scope="module")
def project(tmp_path_factory, configs, models):
    folder = tmp_path_factory.mktemp("workflow") / "a project"
    shutil.copytree(configs, folder / "configs")
    shutil.copy(ROOT / "tests" / "tiny.cfg", folder / "configs" / "profiles" / "demo.cfg")
    # The per-sample reward takes more steps than the paper's, and would collapse at this rate.
    tiny = folder / "configs" / "profiles" / "tiny.cfg"
    tiny.write_text(tiny.read_text().replace("reinforce_rate = 0.001", "reinforce_rate = 0.00002"))
    shutil.copytree(ROOT / "spacy_gaosd", folder / "spacy_gaosd")
    shutil.copytree(DEMO, folder / "corpus" / "demo", ignore=shutil.ignore_patterns("*.spacy"))
    for name in ["setup.cfg", "pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, folder)

    data = folder.parent / "data"
    write_assets(data)
    definition = srsly.read_yaml(ROOT / "project.yml")
    for asset in [one for one in definition["assets"] if not one.get("extra")]:
        content = (data / asset["dest"].removeprefix("assets/")).read_bytes()
        asset["checksum"] = hashlib.md5(content).hexdigest()
    definition["vars"].update(
        profile="tiny", encoder=str(models / "bert"), generator=str(models / "gpt2")
    )
    srsly.write_yaml(folder / "project.yml", definition)
    return folder


def run(project, *arguments, cwd=None, **variables):
    """Run Python offline, with an empty model cache, and return what it printed."""
    environment = os.environ | variables
    environment["GAOSD_DATA"] = str(project.parent / "data")
    environment |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(project.parent / "empty-cache")}
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(
        command, cwd=cwd or project, env=environment, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_project(project, name, *options):
    return run(project, "-m", "spacy", "project", "run", name, ".", *options)


@pytest.fixture(scope="module")
def output(project):
    return run_project(project, "all", "--vars.seed", 7)


def test_all_says_what_it_does(output):
    assert "Profile tiny, as requested" in output
    assert "Epoch    Loss  Dev F1  Reward   Kept  Time left" in output


def test_all_rewards_each_sample(project, output):
    history = json.loads((project / "training" / "history.json").read_text())
    # The paper's reward has no KL.
    assert history["epochs"][0]["kl"] is not None


def test_every_step_uses_the_seed(project, output):
    assert "posts, drawn with seed 7" in output
    assert spacy.load(project / "training" / "model-best").config["system"]["seed"] == 7
    [run_folder] = project.glob("corpus/generated/tiny-*")
    assert run_folder.name.startswith("tiny-seed7-")
    assert len(read_corpus(run_folder / "epoch-03.spacy")) > 0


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
        "print({'spacy_gaosd.generation', 'spacy_gaosd.dual'} & set(sys.modules))"
    )
    printed = run(project, "-c", script, cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert printed == f"[idiot] {tmp_path / 'spacy_gaosd' / '__init__.py'}\nset()\n"


def test_the_readmes_python_prints_what_it_says(project, output, monkeypatch, capsys):
    code = (ROOT / "README.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    monkeypatch.chdir(project)
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]


def test_no_wheel_holds_a_generator_or_a_corpus(project, output):
    for wheel in project.glob("packages/*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            assert not [name for name in archive.namelist() if name.endswith((".pt", ".spacy"))]


def test_the_same_vars_skip_and_another_seed_reruns(project, output):
    assert "Running command" not in run_project(project, "all", "--vars.seed", 7, "--dry")
    planned = run_project(project, "all", "--vars.seed", 8, "--dry")
    assert "held-out.spacy --seed 8" in planned
    assert "--system.seed 8" in planned


def test_reproduce_trains_tabulates_and_analyses(project, output):
    shutil.copytree(ROOT / "docs", project / "docs", ignore=shutil.ignore_patterns("*.json"))
    options = ["--vars.seed", 7, "--vars.systems", "word-logreg", "--vars.results", "my results"]
    run_project(project, "reproduce", *options, "--vars.analysed", "training/model-best")
    result = json.loads((project / "my results" / "word-logreg-all-seed0.json").read_text())
    f1 = result["scores"]["spans_toxic_char_f"]
    assert f"| {100 * f1:.2f} (" in (project / "docs" / "systems.md").read_text(encoding="utf-8")
    assert len(list(project.glob("metrics/analysis/*"))) == 6


def test_glove_becomes_a_pipeline_of_vectors(project):
    (project / "vectors").mkdir()
    with zipfile.ZipFile(project / "vectors" / "glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "the 1\nidiot 2\n")
        archive.writestr("glove.6B.300d.txt", "the 1 0\nidiot 0.5 -2\n")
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
