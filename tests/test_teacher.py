"""The teacher's data, with a head for each source, and how its opinions are mixed."""

import json

import numpy as np
import pytest
import srsly
from spacy.util import load_config

from spacy_gaosd.core.intervals import measure_auc
from spacy_gaosd.core.posts import Post
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.training.data.gathering import MEASURED_ON, split_of_row
from spacy_gaosd.training.data.sources import list_sources
from spacy_gaosd.training.teacher.fitting import fit_teacher
from spacy_gaosd.training.teacher.gathering import gather_heads
from spacy_gaosd.training.teacher.mixing import Labels, cross_validate, fit_mix

from .assets import write_csv
from .test_sources import ABOUT
from .tiny_models import ROOT


def test_every_head_of_a_source_is_trained_and_every_mixed_one_exists():
    heads = {head for one in list_sources(ROOT / "configs/sources.yml") for head in one.heads}
    config = load_config(ROOT / "configs/data/heads.cfg")
    assert set(config["components"]["toxic_spancat"]["model"]["comment_labels"]) == heads
    table = srsly.read_yaml(ROOT / "configs/teacher.yml")
    assert {head for own in table.values() for some in own.values() for head in some} <= heads


def test_each_source_keeps_its_labels_and_nothing_measured_on_is_learnt(tmp_path):
    forum = [f"@ann Post {number} 🙂" for number in range(60)]
    write_csv(tmp_path / "forum.csv", [["text", "share"], *([text, 0.3] for text in forum)])
    write_csv(tmp_path / "panel.csv", [["text"], ["On the panel"]])
    turns = [{"text": text} for text in ("A rude turn", "on the PANEL!", "In test")]
    (tmp_path / "threads.jsonl").write_text(json.dumps({"turns": turns}))
    threads = {"json_lines": True, "rows_key": "turns", "heads": {"threads/rude": 1}}
    table = {
        "forum": ABOUT | {"path": "forum.csv", "heads": {"forum/toxic": "share"}},
        "threads": ABOUT | {"path": "threads.jsonl", **threads},
        "panel": ABOUT | {"path": "panel.csv", "panel": "News"},
    }
    srsly.write_yaml(tmp_path / "sources.yml", table)
    for name in MEASURED_ON:
        write_corpus(tmp_path / f"{name}.spacy", [Post("In test", [])])
    for name in ("ratings", "rated"):
        write_corpus(tmp_path / "extra" / f"{name}.spacy", [Post(f"Fool {name}", [(0, 4)])])

    corpora = gather_heads(list_sources(tmp_path / "sources.yml"), tmp_path, tmp_path)
    dev = [text for text in forum if split_of_row(text) == "dev"]
    assert [post.text for post in corpora["dev/forum"]] == dev != []
    learnt = {" ".join(one.text.split()): (one.toxicity, one.cats) for one in corpora["comments"]}
    assert learnt == {
        "Fool rated": (1, {}),
        "A rude turn": (None, {"threads/rude": 1}),
        **{
            f"Post {number} slight smile": (None, {"forum/toxic": 0.3})
            for number, text in enumerate(forum)
            if text not in dev
        },
    }


@pytest.fixture
def two_harms():
    """Each head sees one kind of harm, and a row with either is toxic."""
    rng = np.random.default_rng(0)
    harms = rng.random((2, 1200)) < 0.2
    insult, hate = 6 * harms - 3 + rng.normal(size=harms.shape)
    noise = rng.normal(size=1200)
    return {"insult": insult, "hate": hate, "noise": noise, "opposite": -insult}, harms.any(0)


def test_a_mix_uses_the_heads_that_help_and_no_weight_is_negative(two_harms):
    opinions, is_toxic = two_harms
    sources = {"site": Labels(np.arange(1200), is_toxic.astype(float))}
    weights = fit_mix(opinions, sources).weights
    assert min(map(min, weights.values())) >= 0
    assert min(sum(weights["insult"]), sum(weights["hate"])) > 5 * sum(weights["noise"])
    mixed = measure_auc(cross_validate(opinions, sources), is_toxic)
    assert mixed > 0.99 > 0.85 > measure_auc(opinions["insult"], is_toxic)


def test_a_mix_of_noise_gains_nothing_on_rows_that_it_was_not_fitted_on():
    rng = np.random.default_rng(0)
    opinions = {str(number): rng.normal(size=200) for number in range(120)}
    sources = {"site": Labels(np.arange(200), (rng.random(200) < 0.5).astype(float))}
    is_toxic = sources["site"].shares > 0
    assert measure_auc(fit_mix(opinions, sources).logits(opinions), is_toxic) > 0.7
    assert measure_auc(cross_validate(opinions, sources), is_toxic) < 0.6


@pytest.mark.parametrize("is_shipped_weak", [True, False])
def test_the_teacher_is_ready_only_if_it_beats_the_shipped_pipeline(two_harms, is_shipped_weak):
    opinions, is_toxic = two_harms
    best = np.maximum(opinions["insult"], opinions["hate"])
    opinions["shipped:toxic"] = opinions["insult"] if is_shipped_weak else best
    dev = [Post("", [], cats={"site/abuse": float(label)}) for label in is_toxic[:800]]
    unseen = [Post("", [], toxicity=float(label)) for label in is_toxic[800:]]
    table = {"toxic": {"site": ["site/abuse"]}}
    report = fit_teacher(table, {"site": dev}, {"new": unseen}, lambda texts: opinions)
    assert report["is_ready"] == is_shipped_weak
    assert report["auc"]["toxic"]["unseen"]["new"]["rows"] == 400
