import json
import math

import pytest
import spacy
import torch
from spacy.training import Corpus

from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.pipeline.loading import find_tagger, load
from spacy_gaosd.pipeline.thresholds import best_threshold, choose_decoding

from ..support.helpers import gaosd, marked_words, post


def test_ties_go_to_the_middle():
    assert best_threshold({0.1: 0.7, 0.4: 0.7, 0.5: 0.6, 0.9: 0.7}) == 0.4


def test_the_best_threshold_is_saved_and_scores_as_reported(train_command, tmp_path, corpora):
    # Barely trained, so that its probabilities are spread out and the threshold matters.
    options = ["--dual.samples", 0, "--dual.epochs", 1, "--training.optimizer.learn_rate", 0.002]
    gaosd(*train_command(tmp_path, *options))
    arguments = [tmp_path / "training" / "model-trained", corpora / "dev.spacy", tmp_path / "best"]
    assert gaosd("threshold", *arguments, "--scores", tmp_path / "scores.json") is None

    report = json.loads((tmp_path / "scores.json").read_text())
    nlp = spacy.load(tmp_path / "best")
    assert nlp.config["components"]["toxic_spancat"]["threshold"] == report["threshold"] != 0.5
    f1 = nlp.evaluate(Corpus(corpora / "dev.spacy")(nlp))["spans_toxic_char_f"]
    assert f1 == pytest.approx(max(report["f1_by_threshold"].values()))
    assert report["focus"] == 0

    overridden = spacy.load(tmp_path / "best", config={"components.toxic_spancat.threshold": 0.5})
    assert overridden.get_pipe("toxic_spancat").cfg["threshold"] == 0.5


@pytest.mark.parametrize(("mild_word", "is_gentlest"), [("«silly»", True), ("silly", False)])
def test_the_focus_follows_whether_raters_mark_a_mild_word_beside_a_strong_one(
    mild_word, is_gentlest
):
    nlp, rated = load(), post(f"He is an «idiot». The idea is {mild_word}, I think.")
    tagger = find_tagger(nlp)
    # In a flagged comment, focus would not drop a rude word.
    tagger.cfg.update(focus=0.25, threshold=0.1, flag_threshold=1.0)
    strong, mild = nlp(rated.text).spans["toxic"].attrs["scores"]
    assert mild < strong
    # Just under the mild word's score, so that a stronger focus drops it.
    threshold = math.floor(40 * mild) / 40
    tagger.cfg["focus"] = 1.0
    curve = choose_decoding(nlp, [rated], [threshold])
    assert (tagger.cfg["threshold"], curve[threshold]) == (threshold, 1)
    assert (tagger.cfg["focus"] == 0.25) == is_gentlest


def test_a_folder_that_is_not_a_pipeline_is_not_replaced(saved_pipeline, tmp_path):
    corpus = tmp_path / "dev.spacy"
    write_corpus(corpus, [post("a «fool»")])
    assert "is not a spaCy pipeline" in gaosd("threshold", saved_pipeline, corpus, tmp_path)
    assert "Cannot load the pipeline" in gaosd("threshold", tmp_path, corpus, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [corpus]


def test_an_int8_pipeline_stays_on_the_cpu_where_there_is_a_gpu(
    int8_pipeline, corpora, tmp_path, monkeypatch
):
    # Nothing can be computed on the meta device, so a model that went there would fail.
    monkeypatch.setattr("spacy_gaosd.models.tagger.default_device", lambda: torch.device("meta"))
    assert gaosd("threshold", int8_pipeline, corpora / "dev.spacy", tmp_path / "best") is None
    assert marked_words(spacy.load(tmp_path / "best")("you idiot")) == ["idiot"]
