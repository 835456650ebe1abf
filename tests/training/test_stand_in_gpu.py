"""The GPU's path, as far as it can be tried without one."""

import subprocess
import sys

import spacy

from ..support.helpers import marked_words, read_history
from ..support.tiny_models import ROOT


def test_the_papers_profile_never_mixes_devices(train_command, corpora, tmp_path):
    # The tiny models start from random weights.
    options = [
        "--training.optimizer.learn_rate",
        0.01,
        "--training.optimizer.new_weights_factor",
        1,
    ]
    options += ["--generator.learn_rate", 0.01, "--generator.epochs", 10, "--dual.epochs", 3]
    options += ["--generator.max_pieces", 32, "--generator.batch_pieces", 512]
    options += ["--dual.batch_pieces", 256, "--paths.dev", corpora / "dev.spacy"]
    arguments = map(str, [tmp_path, *train_command(tmp_path, *options, profile="paper")])
    subprocess.run(
        [sys.executable, "-m", "tests.support.on_stand_in", *arguments], cwd=ROOT, check=True
    )

    *rewarded, _ = read_history(tmp_path)["epochs"]
    assert [bool(epoch["kept"] and epoch["reward"]) for epoch in rewarded] == [True, True]
    for saved in [tmp_path / "int8", tmp_path / "en_own-1.0.0/en_own/en_own-1.0.0"]:
        assert marked_words(spacy.load(saved)("What an idiot.")) == ["idiot"]
