"""The teacher's data, with a head for each source, and how its opinions are mixed."""

import json

import numpy as np
import pytest
import srsly
from spacy.util import load_config

from spacy_gaosd.core.posts import KINDS, SPAN_TYPES, Post
from spacy_gaosd.core.stats import measure_auc
from spacy_gaosd.core.words import split_words
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.training.data.gathering import MEASURED_ON, gather, split_of_row
from spacy_gaosd.training.data.sources import list_sources
from spacy_gaosd.training.teacher.erasure import LABELS, Scored, find_harm
from spacy_gaosd.training.teacher.fitting import fit_teacher
from spacy_gaosd.training.teacher.mixing import Labels, cross_validate, fit_mix

from ..support.assets import ABOUT, write_csv
from ..support.tiny_models import ROOT


def test_every_head_of_a_source_is_trained_and_every_mixed_one_exists():
    heads = {head for one in list_sources(ROOT / "configs/sources.yml") for head in one.heads}
    for name, shared in {"heads": [], "sites": KINDS}.items():
        config = load_config(ROOT / f"configs/data/{name}.cfg")
        assert set(config["components"]["toxic_spancat"]["model"]["comment_labels"]) == {
            *heads,
            *shared,
        }
    table = srsly.read_yaml(ROOT / "configs/mix.yml")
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

    corpora, _ = gather(list_sources(tmp_path / "sources.yml"), tmp_path, tmp_path)
    dev = [text for text in forum if split_of_row(text) == "dev"]
    assert [post.text for post in corpora["dev/forum"]] == dev != []
    learnt = {
        " ".join(one.text.split()): (one.toxicity, one.cats) for one in corpora["train/comments"]
    }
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
    weights = fit_mix(opinions, np.arange(1201), sources).weights
    assert min(map(min, weights.values())) >= 0
    assert min(sum(weights["insult"]), sum(weights["hate"])) > 5 * sum(weights["noise"])
    mixed = measure_auc(cross_validate(opinions, np.arange(1201), sources), is_toxic)
    assert mixed > 0.99 > 0.85 > measure_auc(opinions["insult"], is_toxic)


def test_a_mix_of_noise_gains_nothing_on_rows_that_it_was_not_fitted_on():
    rng = np.random.default_rng(0)
    opinions = {str(number): rng.normal(size=200) for number in range(120)}
    sources = {"site": Labels(np.arange(200), (rng.random(200) < 0.5).astype(float))}
    is_toxic = sources["site"].shares > 0
    assert measure_auc(fit_mix(opinions, np.arange(201), sources).logits(opinions), is_toxic) > 0.7
    assert measure_auc(cross_validate(opinions, np.arange(201), sources), is_toxic) < 0.6


@pytest.mark.parametrize("is_shipped_weak", [True, False])
def test_the_teacher_is_ready_only_if_it_beats_the_shipped_pipeline(two_harms, is_shipped_weak):
    opinions, is_toxic = two_harms
    best = np.maximum(opinions["insult"], opinions["hate"])
    opinions["heads:site/abuse"] = best
    opinions["earlier:toxic"] = opinions["insult"] if is_shipped_weak else best
    dev = [Post("", [], cats={"site/abuse": float(label)}) for label in is_toxic[:800]]
    unseen = [Post("", [], toxicity=float(label)) for label in is_toxic[800:]]
    table = {"toxic": {"site": ["site/abuse"]}}
    report = fit_teacher(
        table, {"site": dev}, {"new": unseen}, lambda _: (opinions, np.arange(1201))
    )
    assert report["is_ready"] == is_shipped_weak
    assert report["auc"]["toxic"]["unseen"]["new"]["rows"] == 400


def test_a_mix_is_fitted_on_each_comments_worst_sentence(two_harms):
    opinions, is_toxic = two_harms
    # One comment in six sentences, of which the mean says little.
    labels = Labels(np.arange(200), is_toxic.reshape(200, 6).any(1).astype(float))
    mix = fit_mix(opinions, np.arange(0, 1201, 6), {"site": labels})
    assert measure_auc(mix.logits(opinions), is_toxic) > 0.95


# Each word that the judge below knows: its kind, and how likely people are to mark it.
HARMS = {"fool": ("insult", 0.9), "clod": ("insult", 0.3), "damn": ("profanity", 0.2)}
HARMS |= {"hurt": ("threat", 0.4), "banned": ("identity_attack", 0.3)}


def judge_by_words(texts):
    judged = []
    for words in (split_words(text)[0] for text in texts):
        kinds = {HARMS[word][0] for word in words if word in HARMS}
        logits = [3 if label in kinds or (kinds and label == "toxic") else -5 for label in LABELS]
        marks = [HARMS.get(word, ("", 0.01))[1] for word in words]
        judged.append(Scored(np.array(logits, float), np.array(marks, np.float32)))
    return judged


def marks_by_type(text, judge=judge_by_words):
    [targets], found = find_harm([text], judge([text]), judge), {}
    for word, own in zip(split_words(text)[0], targets, strict=True):
        if own[0] > 0.5:
            found.setdefault(SPAN_TYPES[own[1:].argmax()], []).append(word)
    return {kind: " ".join(words) for kind, words in found.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The bus is late.", {}),
        ("The fool is late, like that clod.", {"insult": "fool clod"}),
        ("We met, and elves must be banned.", {"identity_attack": "elves must be banned"}),
        (
            "Listen, fool, we will hurt your cat!",
            {"insult": "fool", "threat": "we will hurt your cat"},
        ),
    ],
)
def test_words_are_marked_until_the_rest_is_harmless_each_with_its_kind(text, expected):
    assert marks_by_type(text) == expected


def test_the_bare_frame_of_an_insult_is_not_marked():
    def suspicious(texts):
        return [one._replace(second_opinion=0.9) for one in judge_by_words(texts)]

    assert marks_by_type("You are such a fool.", suspicious) == {"insult": "fool"}
    assert "lump of" in " ".join(marks_by_type("You lump of fool.", suspicious).values())
