"""Running `spacy project` in a copy of the project, with tiny models and made-up assets."""

import os
import subprocess
import sys

import spacy


def shrink(path):
    """At their real weight, the other corpora would drown what a tiny model learns of the demo."""
    config = spacy.util.load_config(path)
    config["components"]["toxic_spancat"]["model"]["comment_weight"] = 0.5
    for corpus in config["extra"].values():
        corpus["per_epoch"] = 10
    config.to_disk(path)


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
