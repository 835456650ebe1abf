"""`spacy project run reproduce`."""

import json
import shutil

from ..support.projects import run_project
from ..support.tiny_models import ROOT


def test_reproduce_trains_tabulates_and_analyses(project, saved_pipeline):
    shutil.copytree(ROOT / "docs", project / "docs")
    options = ["--vars.systems", "word-logreg", "--vars.results", "Ann's results"]
    run_project(project, "reproduce", *options, "--vars.analysed", saved_pipeline)
    result = json.loads((project / "Ann's results" / "word-logreg-all-seed0.json").read_text())
    f1 = result["scores"]["spans_toxic_char_f"]
    page = (project / "docs/research/systems.md").read_text(encoding="utf-8")
    assert f"| {100 * f1:.2f} (" in page
    assert len(list(project.glob("metrics/analysis/*"))) == 6
