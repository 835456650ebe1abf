"""The recipes of docs/moderating/corpus.md, run as the page gives them."""

import gzip
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet
import pytest

from spacy_gaosd.formats.compression import zstd

from ..support.helpers import gaosd

PAGE = (Path(__file__).parents[2] / "docs/moderating/corpus.md").read_text(encoding="utf-8")
LONG = "The bus was on time today. " * 100
TEXTS = {
    "clean": "Thanks for coming. See you soon.",
    "rude": "Thanks for coming. You are an idiot. See you soon.",
    "long": f"{LONG}You are an idiot.",
    # Each of these is dropped by one of the rule's two shares alone.
    "curt": LONG + "Idiot. " * 5,
    "rant": f"{LONG}You are an idiot{' and a stupid moron' * 12}.",
}


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = (json.dumps({"id": name, "text": text}) + "\n" for name, text in TEXTS.items())
    Path("corpus.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode()))


def run_section(title):
    section = PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(Path("home").resolve())}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "sh":
            assert gaosd(*shlex.split(code.removeprefix("gaosd "))) is None
        else:
            Path("recipe.py").write_text(code)
            subprocess.run([sys.executable, "recipe.py"], env=os.environ | offline, check=True)


def test_the_recipe_for_scan():
    run_section("With `gaosd scan`")
    table = pyarrow.parquet.read_table("clean")
    assert table["id"].to_pylist() == ["clean", "long"]
    assert table["toxic_flag"].to_pylist() == [False, True]
    assert table["toxic_share"].to_pylist() == [0, round(17 / len(TEXTS["long"]), 4)]
    assert "toxic_masked" not in table.column_names


def test_the_recipe_for_datasets():
    run_section("With Hugging Face `datasets`")
    assert pyarrow.parquet.read_table("clean.parquet")["id"].to_pylist() == ["clean", "long"]


def test_the_recipe_for_datatrove():
    run_section("With datatrove")
    with gzip.open("clean/00000.jsonl.gz") as file:
        assert [json.loads(line)["id"] for line in file] == ["clean", "long"]


def test_the_recipe_and_the_table_for_hiding_a_passage():
    run_section("Hide a passage")
    with zstd.open("trimmed.jsonl.zst") as file:
        texts = [json.loads(line)["text"] for line in file]
    assert texts == [TEXTS["clean"], TEXTS["clean"], *[LONG.strip()] * 3]

    table = re.findall(r'^\| `"?([^`"]+)"?` \| `(Thanks[^`]+)` \|$', PAGE, re.MULTILINE)
    assert len(table) == 3
    for style, masked in table:
        gaosd("scan", "corpus.jsonl.gz", "--model=fast", "--mask-with", style, "--masked=a.txt")
        assert Path("a.txt").read_text().splitlines()[1] == masked
