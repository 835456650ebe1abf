"""Trimming a Unigram vocabulary, as multilingual encoders have, and blending an encoder."""

import string

import pytest
import spacy
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.pipeline.loading import find_tagger

from ..support.helpers import gaosd, post, train_on_three_insults
from ..support.tiny_models import SIZES

CONTROLS = ["<s>", "<pad>", "</s>", "<unk>"]
CHARACTERS = [*string.ascii_letters, *"▁.,!苹ก"]
# From the commonest to the rarest.
WORDS = ["▁the", "▁bus", "▁late", "▁you", "▁idiot"]
NEEDED = len(CONTROLS) + len(CHARACTERS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unigram")
    pieces = [*CONTROLS, *WORDS, *CHARACTERS]
    backend = Tokenizer(models.Unigram([(one, -1.0 - n) for n, one in enumerate(pieces)], 3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    names = dict(zip(["bos_token", "pad_token", "eos_token", "unk_token"], CONTROLS, strict=True))
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, mask_token="<mask>", **names
    )
    tokenizer.save_pretrained(folder / "encoder")
    config = transformers.BertConfig(vocab_size=len(tokenizer), **SIZES)
    transformers.AutoModel.from_config(config).save_pretrained(folder / "encoder")
    train_on_three_insults(folder / "encoder", "bio").to_disk(folder / "whole")
    write_corpus(folder / "texts.spacy", [post("you idiot")])
    return folder


def trim(model, output, folder, pieces):
    return gaosd("quantize", model, output, "--pieces", pieces, "--texts", folder / "texts.spacy")


def test_characters_and_used_pieces_stay_and_score_as_before(folder, tmp_path):
    assert gaosd("quantize", folder / "whole", tmp_path / "all") is None
    assert trim(folder / "whole", tmp_path / "some", folder, NEEDED + 3) is None
    whole, trimmed = (spacy.load(tmp_path / name) for name in ("all", "some"))
    encoder = find_tagger(trimmed).model.encoder
    assert set(encoder.subwords.get_vocab()) == {*CONTROLS, *CHARACTERS, "▁you", "▁idiot", "▁the"}
    assert encoder.subwords.encode("bus", add_special_tokens=False).tokens == [*"▁bus"]
    assert trimmed("you idiot, the 苹ก").cats == pytest.approx(whole("you idiot, the 苹ก").cats)
    # It can still be fine-tuned.
    embeddings = find_tagger(trimmed).trainable_model().encoder.module.get_input_embeddings()
    assert embeddings.num_embeddings == NEEDED + 3


def test_a_trim_that_cannot_be_done_names_the_cause(folder, saved_pipeline, tmp_path):
    assert f"alone take {NEEDED} pieces" in trim(folder / "whole", tmp_path / "a", folder, 9)
    assert "this is WordPiece" in trim(saved_pipeline, tmp_path / "a", folder, 99)
    assert "go together" in gaosd("quantize", saved_pipeline, tmp_path / "a", "--pieces", 99)
    assert not list(tmp_path.iterdir())


def test_blending_moves_each_weight_back_towards_the_pretrained_one(folder, tmp_path):
    options = ["--blend", folder / "encoder"]
    assert gaosd("quantize", folder / "whole", tmp_path / "blend", *options) is None
    start = transformers.AutoModel.from_pretrained(folder / "encoder")
    tuned, blend = (
        find_tagger(spacy.load(path)).trainable_model().encoder.module
        for path in (folder / "whole", tmp_path / "blend")
    )
    key = "encoder.layer.0.output.dense.weight"
    before, after = ((one.state_dict()[key] - start.state_dict()[key]) for one in (tuned, blend))
    assert after.norm() / before.norm() == pytest.approx(0.7, abs=0.02)


def test_blending_with_another_encoder_is_refused(folder, saved_pipeline, tmp_path):
    message = gaosd("quantize", saved_pipeline, tmp_path / "a", "--blend", folder / "encoder")
    assert "was not trained from" in message
