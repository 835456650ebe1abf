"""Checks the light install. Run it with that install's Python, which has no pytest."""

import contextlib
import csv
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import spacy
from saved.fixtures import changed_outputs, unpack
from support.serving import serving

import spacy_gaosd

SAMPLE = Path(__file__).resolve().parent.parent / "corpus" / "sample.csv"
WORDS = ["turnip", "coach"]


def gaosd(*arguments):
    command = [sys.executable, "-m", "spacy_gaosd", *map(str, arguments)]
    return subprocess.run(command, cwd=work, capture_output=True, text=True)


assert not list(filter(find_spec, ["torch", "transformers", "sklearn", "scipy"]))
assert spacy_gaosd.mask(spacy_gaosd.load()("You 1d1ot.")) == "You *****."
assert spacy_gaosd.mask(spacy_gaosd.load("multilingual")("Eres un idiota.")) == "Eres un ******."

with tempfile.TemporaryDirectory() as name:
    work = Path(name)
    pipelines = unpack(work) / "pipelines"
    for kind in ["ngram", "int8", "int8-exact-span"]:
        assert changed_outputs(spacy.load(pipelines / kind), kind) == []

    scan = gaosd("scan", SAMPLE, "--output", "out.csv", "--html", "out.html")
    assert scan.stdout.startswith("10 rows"), scan.stderr
    with (work / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        masks = {row["id"]: row["toxic_masked"] for row in csv.DictReader(file)}
    assert masks["101"] == "Thanks for the link. The second chart answers my question."
    assert "m0ron" not in masks["104"] and masks["104"].startswith("Read the report")
    assert "10 rows" in gaosd("scan", SAMPLE, "--model", pipelines / "int8").stdout
    assert "Harmless marked" in gaosd("audit", "--term", "Welsh").stdout
    with (work / "labelled.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text", "label"], ["Thanks.", 0], ["You idiot.", 1]])
    assert "Wrote the pipeline" in gaosd("calibrate", "labelled.csv").stdout
    with (work / "decisions.csv").open("w", newline="") as file:
        rows = [[f"Bus {n} is a {word}.", word == "turnip"] for n in range(30) for word in WORDS]
        csv.writer(file).writerows([["text", "label"], *rows])
    assert "Verdict: better" in gaosd("adapt", "decisions.csv").stdout
    assert "flagged" in gaosd("scan", "--text", "A turnip.", "--model", "adapted").stdout
    spans = gaosd("adapt", work / "corpus" / "rated.spacy", "--output", "spans", "--force")
    assert "Character F1" in spans.stdout, spans.stderr

    for arguments in [
        ["train", "config.cfg"],
        ["quantize", "model", "int8"],
        ["experiment", "plan.yml"],
        ["scan", SAMPLE, "--model", pipelines / "transformer"],
    ]:
        [message] = gaosd(*arguments).stderr.splitlines()
        assert message.endswith("pip install ."), message

    with contextlib.chdir(work), serving("--model", "adapted") as server:
        assert server.analyze("What a turnip.")[0]["flagged"]
        assert server.analyze("You idiot.")[0]["flagged"]
        assert [server.send(path)[0] for path in ("/", "/page/script.js", "/docs")] == [200] * 3
        body = {"comment": {"text": "Hi"}, "requestedAttributes": {"TOXICITY": {}}}
        assert server.post("/v1alpha1/comments:analyze", body)[0] == 200

print("The light install scores, adapts and serves, and says what training needs.")
