"""The quick ways to run a transformer must agree with the plain one."""

import pickle

import pytest
import spacy
import torch

from spacy_gaosd.models.encoders.inference import can_pack
from spacy_gaosd.optimizer import FusedAdamW
from spacy_gaosd.pipeline.quantizing import to_int8
from spacy_gaosd.pipeline.tagging import copy_pipeline, find_tagger
from spacy_gaosd.runtime import has_bfloat16

from .helpers import gaosd, make_examples, make_pipeline, marked_words, post, read_tree
from .tiny_models import ENCODERS, ROOT

TEXTS = ["", "you idiot", "what a day it was", "The bus was late. " * 40 + "You moron."]


def features(nlp):
    encoder = (model := find_tagger(nlp).model).encoder
    with torch.no_grad():
        return encoder.encode(model.split(TEXTS), is_train=False).features


def untrained(folder):
    nlp = make_pipeline(folder)
    nlp.initialize()
    return nlp


@pytest.mark.skipif(not can_pack(torch.device("cpu")), reason="Needs an x86 CPU")
@pytest.mark.parametrize("name", ENCODERS)
def test_a_loaded_pipeline_runs_a_packed_copy_with_the_same_features(models, name, tmp_path):
    nlp = untrained(models / name)
    nlp.to_disk(tmp_path)
    expected, used = features(nlp), set()

    def record(module, inputs, output):
        if "Linear" in type(module).__name__:
            used.add((type(module).__name__, output.dtype))

    with torch.nn.modules.module.register_module_forward_hook(record):
        torch.testing.assert_close(features(spacy.load(tmp_path)), expected, atol=1e-4, rtol=0)
        mixed = {"components.toxic_spancat.model.encoder.mixed_precision": True}
        found = features(spacy.load(tmp_path, config=mixed))
    torch.testing.assert_close(found, expected, atol=0.08, rtol=0)
    low = torch.bfloat16 if has_bfloat16("cpu") else torch.float32
    assert used == {("PackedLinear", torch.float32), ("PackedLinear", low)}


def test_the_copy_never_outlives_its_weights(saved_pipeline):
    nlp = spacy.load(saved_pipeline)
    original, before = nlp.to_bytes(), features(nlp)
    nlp.update(make_examples(nlp, [post("you «bus» idiot")]), sgd=FusedAdamW(0.05))
    after = features(nlp)
    assert (after - before).abs().max() > 0.1
    torch.testing.assert_close(features(copy_pipeline(nlp)), after, atol=1e-4, rtol=0)

    other = spacy.load(saved_pipeline)
    features(other)
    torch.testing.assert_close(features(other.from_bytes(nlp.to_bytes())), after, atol=1e-4, rtol=0)
    torch.testing.assert_close(features(other.from_bytes(original)), before)
    torch.testing.assert_close(features(pickle.loads(pickle.dumps(other))), before)


@pytest.mark.parametrize("name", ["roberta", "modernbert"])
def test_int8_features_are_close(models, name):
    nlp = untrained(models / name)
    torch.testing.assert_close(features(to_int8(nlp)), features(nlp), atol=0.05, rtol=0)


def test_int8_keeps_the_settings_and_gives_away_no_path(saved_pipeline, int8_pipeline):
    nlp, original = spacy.load(int8_pipeline), spacy.load(saved_pipeline)
    assert find_tagger(nlp).cfg == find_tagger(original).cfg
    assert marked_words(nlp("you m*r*n")) == ["m*r*n"]
    assert any(name.startswith("onnxruntime") for name in nlp.meta["requirements"])
    for content in read_tree(int8_pipeline).values():
        assert b"site-packages" not in content
        assert bytes(ROOT) not in content


def test_int8_is_not_trained_or_quantized_again(int8_pipeline, corpora, tmp_path):
    options = ["--model", int8_pipeline, "--output", tmp_path / "new"]
    assert "cannot be trained" in gaosd("adapt", corpora / "train.spacy", *options)
    assert "TransformerEncoder" in gaosd("quantize", int8_pipeline, tmp_path / "new")
    assert not list(tmp_path.iterdir())
