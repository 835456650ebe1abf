import json

from spacy_gaosd.formats.corpus import read_docs, write_corpus
from spacy_gaosd.training.augmenting import augmentation

from ..support.assets import demo_posts
from ..support.helpers import gaosd


def test_each_system_trains_on_its_own_corpora_and_a_rerun_skips(
    models, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(augmentation, "_USUAL_COUNT", 100)
    monkeypatch.chdir(tmp_path)
    for name, split in {"train": "train", "held-out": "dev", "test": "test"}.items():
        write_corpus(tmp_path / "corpus" / f"{name}.spacy", demo_posts(split))
    command = ["try-augment", "--tasks", "semeval-80", "--seeds", 1, "--steps", 2]
    assert gaosd(*command, "--generator", models / "gpt2") is None
    record = json.loads((tmp_path / "results/augment/semeval-80-seed0.json").read_text())
    folder = tmp_path / "training/experiments/augment-semeval-80-seed0"
    sizes = {
        system: sum(len(read_docs(path)) for path in (folder / system / "train").iterdir())
        for system in record["scores"]
    }
    assert sizes == {"none": 80, "swap": 180, "augment": 180, "both": 280}
    assert gaosd(*command) is None
    assert "Skipping semeval-80-seed0" in capsys.readouterr().out
