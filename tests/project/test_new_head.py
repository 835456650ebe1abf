"""The steps of "Add a head" in docs/development.md, with a tiny encoder."""

import re
import shlex
import shutil
import sys
from types import ModuleType
from typing import Any

import spacy

from ..support.helpers import gaosd, marked_words
from ..support.tiny_models import DEMO, ROOT

PAGE = (ROOT / "docs/development.md").read_text(encoding="utf-8").partition("## Add a head")[2]


def test_the_new_head_learns_the_demo_data(configs, models, tmp_path, monkeypatch):
    head, registration, commands = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)
    module = ModuleType("spacy_gaosd.models.heads.word")
    exec(head, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(registration, {"registry": spacy.registry, "Any": Any})

    shutil.copytree(DEMO, tmp_path / "corpus" / "demo")
    shutil.copytree(configs, tmp_path / "configs")
    shutil.copy(configs / "profiles" / "tiny.cfg", tmp_path / "configs" / "profiles" / "demo.cfg")
    monkeypatch.chdir(tmp_path)
    for line in commands.replace("\\\n", " ").splitlines():
        _, *arguments = shlex.split(line)
        encoder = ["--encoder", models / "bert"] if arguments[0] == "train" else []
        assert gaosd(*arguments, *encoder) is None

    nlp = spacy.load("training/word-head/model-trained")
    assert type(nlp.get_pipe("toxic_spancat").model.head).__name__ == "WordHead"
    assert marked_words(nlp("What an idiot.")) == ["idiot"]
