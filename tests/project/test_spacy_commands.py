"""spaCy's own commands, on a pipeline that plain `spacy train` made."""

import json

import pytest
import spacy
from spacy import displacy
from spacy.tokens import DocBin

from ..support.helpers import marked_words, run_spacy
from ..support.tiny_models import ROOT

CONFIG = ROOT / "configs" / "tagger.cfg"


@pytest.fixture(scope="module")
def overrides(models, corpora):
    encoder = "--components.toxic_spancat.model.encoder"
    return [
        *["--paths.train", corpora / "train.spacy", "--paths.dev", corpora / "dev.spacy"],
        *[f"{encoder}.name", models / "bert", f"{encoder}.freeze_embeddings", "false"],
    ]


@pytest.fixture(scope="module")
def trained(overrides, tmp_path_factory):
    output = tmp_path_factory.mktemp("spacy-train")
    run_spacy(
        *["train", CONFIG, "--output", output, *overrides],
        *["--training.max_steps", 120, "--training.eval_frequency", 40],
        *["--training.optimizer.total_steps", 120],
        *["--training.batcher.size", 200, "--training.optimizer.learn_rate", 0.003],
    )
    return output / "model-best"


def test_train_keeps_the_model_with_the_best_character_f1(trained):
    nlp = spacy.load(trained)
    assert nlp.meta["performance"]["spans_toxic_char_f"] > 0.6
    assert marked_words(nlp("What an idiot.")) == ["idiot"]


@pytest.mark.parametrize("key", ["toxic", "toxic_char"])
def test_evaluate(trained, corpora, tmp_path, key):
    saved = tmp_path / "scores.json"
    output = run_spacy("evaluate", trained, corpora / "dev.spacy", "--spans-key", key, "-o", saved)
    f1 = json.loads(saved.read_text())[f"spans_{key}_f"]
    assert f1 == pytest.approx(spacy.load(trained).meta["performance"][f"spans_{key}_f"])
    assert f"SPAN F   {100 * f1:.2f}" in output


def test_find_threshold(trained, corpora):
    arguments = [corpora / "dev.spacy", "toxic_spancat", "threshold", "spans_toxic_char_f"]
    assert "Best threshold: 0.5 " in run_spacy("find-threshold", trained, *arguments, "-n", 3)


def test_apply(trained, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "What an idiot."}\n{"text": ""}\n')
    run_spacy("apply", trained, tmp_path / "in.jsonl", tmp_path / "out.spacy")
    docs = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert list(map(marked_words, docs)) == [["idiot"], []]


def test_benchmark_speed(trained, corpora):
    arguments = [trained, corpora / "dev.spacy", "--batches", 30, "--batch-size", 4]
    assert "words/s" in run_spacy("benchmark", "speed", *arguments)


def test_debug_config(overrides):
    assert "Config is valid" in run_spacy("debug", "config", CONFIG, *overrides)


def test_debug_data(overrides):
    assert "Corpus is loadable" in run_spacy("debug", "data", CONFIG, *overrides)


def test_displacy(trained):
    doc = spacy.load(trained)("What an idiot. <b>")
    html = displacy.render(doc, style="span", options={"spans_key": "toxic"})
    assert "TOXIC" in html
    assert "<b>" not in html
