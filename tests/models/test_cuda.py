"""The CUDA path. These run wherever there is a GPU."""

import json
from unittest.mock import patch

import pytest
import spacy
import torch
from thinc.api import fix_random_seed

from spacy_gaosd.models.devices import has_bfloat16
from spacy_gaosd.models.encoders import windowed
from spacy_gaosd.training.trainer import TaggerTrainer

from ..support.helpers import gaosd, make_examples, make_pipeline, marked_words, post

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="Needs a CUDA GPU")


def test_the_tagger_scores_the_same_on_both_devices(saved_pipeline):
    texts = ["", "you idiot", "The bus was late. " * 300 + "You moron."]
    nlp = spacy.load(saved_pipeline)
    expected = list(nlp.pipe(texts))
    nlp.get_pipe("toxic_spancat").model.torch_module.to("cuda")
    for found, wanted in zip(nlp.pipe(texts), expected, strict=True):
        assert marked_words(found) == marked_words(wanted)
        scores = wanted.spans["toxic"].attrs["scores"]
        assert found.spans["toxic"].attrs["scores"] == pytest.approx(scores, abs=1e-3)


def test_the_default_is_paper_with_both_models_on_the_gpu(train_command, tmp_path, capsys):
    seen = set()

    def record(module, inputs, output):
        if type(module).__name__ in ("BertIntermediate", "GPT2MLP") and output.requires_grad:
            seen.add((type(module).__name__, output.device.type, output.dtype))

    with torch.nn.modules.module.register_module_forward_hook(record):
        assert gaosd(*train_command(tmp_path, "--dual.epochs", 1, profile="auto")) is None
    assert "Profile paper" in capsys.readouterr().out
    dtype = torch.bfloat16 if has_bfloat16("cuda") else torch.float32
    assert seen == {("BertIntermediate", "cuda", dtype), ("GPT2MLP", "cuda", dtype)}


def test_a_stopped_run_resumes_and_its_pipeline_runs_on_a_cpu(train_command, tmp_path, monkeypatch):
    train_epoch = TaggerTrainer.train_epoch

    def stop_in_second_epoch(self, posts, epoch):
        if epoch == 2:
            raise InterruptedError("stopped")
        return train_epoch(self, posts, epoch)

    with monkeypatch.context() as patch:
        patch.setattr(TaggerTrainer, "train_epoch", stop_in_second_epoch)
        assert "stopped" in gaosd(*train_command(tmp_path))
    assert gaosd(*train_command(tmp_path)) is None

    epochs = json.loads((tmp_path / "training" / "history.json").read_text())["epochs"]
    assert [epoch["kept"] > 0 for epoch in epochs] == [True] * 3
    nlp = spacy.load(tmp_path / "training" / "model-trained")
    assert marked_words(nlp("What an idiot.")) == ["idiot"]


def test_recomputed_windows_draw_the_same_dropout(models):
    def gradient(**patches):
        fix_random_seed(0)
        nlp = make_pipeline(models / "bert", encoder_settings={"batch_pieces": 64})
        nlp.initialize()
        tagger = nlp.get_pipe("toxic_spancat")
        tagger.model.use_gpu()
        with patch.multiple(windowed, **patches):
            tagger.update(make_examples(nlp, [post("the bus was late " * 80 + "«fool»")]))
        return [weight.grad for weight in tagger.model.weights.pretrained if weight.requires_grad]

    kept = gradient(checkpoint=lambda run, *inputs, **options: run(*inputs))
    torch.testing.assert_close(gradient(checkpoint=windowed.checkpoint), kept)
