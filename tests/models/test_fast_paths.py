"""The quick ways to run a transformer must agree with the plain one."""

import pickle

import pytest
import spacy
import torch

from spacy_gaosd.models import devices
from spacy_gaosd.models.encoders import windowed
from spacy_gaosd.models.optimizer import FusedAdamW
from spacy_gaosd.models.quantization import load_quantized, quantize
from spacy_gaosd.pipeline.loading import copy_pipeline, find_tagger
from spacy_gaosd.training.compression import to_int8

from ..support.helpers import gaosd, make_examples, make_pipeline, marked_words, post, read_tree
from ..support.tiny_models import ENCODERS, ROOT

MIXED = {"components.toxic_spancat.model.encoder.mixed_precision": True}
TEXTS = ["", "you idiot", "what a day it was", "The bus was late. " * 40 + "You moron."]


def features(nlp):
    encoder = (model := find_tagger(nlp).trainable_model()).encoder
    with torch.no_grad():
        return encoder.encode(model.split(TEXTS), is_train=False).features


def untrained(folder):
    nlp = make_pipeline(folder)
    nlp.initialize()
    return nlp


@pytest.fixture
def with_bfloat16(monkeypatch):
    """Any CPU can emulate it."""
    for module in (devices, windowed):
        monkeypatch.setattr(module, "has_bfloat16", lambda device_type: True)


@pytest.mark.parametrize("name", ENCODERS)
def test_a_loaded_pipeline_runs_a_bfloat16_copy_with_the_same_features(
    models, name, tmp_path, with_bfloat16
):
    nlp = untrained(models / name)
    nlp.to_disk(tmp_path)
    expected, used = features(nlp), set()

    def record(module, inputs, output):
        if isinstance(module, torch.nn.Linear):
            used.add(module.weight.dtype)

    with torch.nn.modules.module.register_module_forward_hook(record):
        found = features(spacy.load(tmp_path, config=MIXED))
    torch.testing.assert_close(found, expected, atol=0.08, rtol=0)
    assert used == {torch.bfloat16}


def test_the_copy_never_outlives_its_weights(saved_pipeline, with_bfloat16):
    nlp = spacy.load(saved_pipeline, config=MIXED)
    original, before = nlp.to_bytes(), features(nlp)
    nlp.update(make_examples(nlp, [post("you «bus» idiot")]), sgd=FusedAdamW(0.05))
    after = features(copy_pipeline(nlp))
    assert (after - before).abs().max() > 0.5
    torch.testing.assert_close(features(nlp), after, atol=0.2, rtol=0)
    assert find_tagger(nlp).model.encoder.transformer.config._attn_implementation == "sdpa"

    other = spacy.load(saved_pipeline, config=MIXED)
    features(other)
    torch.testing.assert_close(features(other.from_bytes(nlp.to_bytes())), after)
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
    for content in read_tree(int8_pipeline).values():
        assert b"site-packages" not in content
        assert bytes(ROOT) not in content


def test_int8_keeps_a_change_too_small_for_one_step_on_average():
    layer = torch.nn.Sequential(torch.nn.Linear(200, 200))
    saved = quantize(layer)
    load_quantized(layer, saved)
    assert (quantize(layer, saved)["0.weight"] == saved["0.weight"]).all()
    layer[0].weight.data += 0.2 * torch.as_tensor(saved["0.step"])[:, None]
    moved = quantize(layer, saved)["0.weight"] - saved["0.weight"]
    assert moved.mean() == pytest.approx(0.2, abs=0.02)

    layer[0].weight.data[0, 0] = 3
    load_quantized(layer, quantize(layer, saved))
    assert layer[0].weight[0, 0].item() == pytest.approx(3)


def test_int8_is_not_quantized_again_or_given_a_strangers_screen(
    saved_pipeline, int8_pipeline, tmp_path
):
    assert "TransformerEncoder" in gaosd("quantize", int8_pipeline, tmp_path / "new")
    message = gaosd("quantize", saved_pipeline, tmp_path / "new", "--screen", "fast")
    assert "fast cannot be the screen" in message
    assert not list(tmp_path.iterdir())
