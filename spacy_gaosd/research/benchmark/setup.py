"""Setting up the systems: ours, and two rivals on the same encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import transformers
from spacy.cli.init_config import init_config
from spacy.training import Example
from spacy.util import load_model_from_config
from torch import nn

from ...formats.corpus import read_corpus
from ...formats.outputs import save_pipeline
from ...models.devices import default_device, has_bfloat16
from ...models.tagger import TorchTagger
from ...pipeline.loading import SHIPPED, find_tagger, load
from ...training.compression import load_transformer_pipeline, to_int8
from .trials import System

_CONTROL_TOKENS = 2


def read_posts(corpus: Path, limit: int) -> list[str]:
    return [post.text for post in read_corpus(corpus)][: limit or None]


def set_up_systems(model: Path, texts: Sequence[str], folder: Path) -> list[System]:
    """Build and save the systems to time."""
    # The rivals' heads are untrained, and set to mark nothing, which is the least work.
    nlp = load_transformer_pipeline(model)
    tagger = find_tagger(nlp).model
    encoder, stock, hugging_face = (str(folder / name) for name in ("encoder", "stock", "hf"))
    tagger.encoder.transformer.save_pretrained(encoder)
    tagger.encoder.tokenizer.save_pretrained(encoder)
    _save_stock_spancat(encoder, stock)
    _save_token_classifier(encoder, hugging_face)

    is_mixed = tagger.encoder.mixed_precision and has_bfloat16(default_device().type)
    work = _count_operations(tagger, texts, _CONTROL_TOKENS)
    systems = [
        System("stock spancat", "stock", stock, "float32", work),
        System("Hugging Face pipeline", "hugging_face", hugging_face, "float32", work),
        System("transformer", "ours", str(model), "bfloat16" if is_mixed else "float32", work),
    ]
    save_pipeline(to_int8(nlp), folder / "int8")
    systems.append(System("int8", "ours", str(folder / "int8"), "int8", work))
    work = _count_operations(find_tagger(load("fast")).trainable_model(), texts, 0)
    return [*systems, System("fast", "ours", str(SHIPPED["fast"]), "float32", work)]


def _save_stock_spancat(encoder: str, path: str) -> None:
    """Save an untrained pipeline, as `spacy init config --pipeline spancat --gpu` sets it up."""
    config = init_config(pipeline=["spancat"], optimize="accuracy", gpu=True, silent=True)
    config["components"]["transformer"]["model"]["name"] = encoder
    config["components"]["spancat"]["threshold"] = 1.0
    nlp = load_model_from_config(config, auto_fill=True)
    example = Example.from_dict(nlp.make_doc("an idiot"), {"spans": {"sc": [(3, 8, "TOXIC")]}})
    nlp.initialize(lambda: [example])
    nlp.to_disk(path)


def _save_token_classifier(encoder: str, path: str) -> None:
    model: Any = transformers.AutoModelForTokenClassification.from_pretrained(
        encoder, id2label={0: "O", 1: "TOXIC"}, label2id={"O": 0, "TOXIC": 1}
    )
    model.classifier.bias.data[0] = 100
    model.save_pretrained(path)
    transformers.AutoTokenizer.from_pretrained(encoder).save_pretrained(path)


def _count_operations(model: TorchTagger, texts: Sequence[str], control_tokens: int) -> int:
    weights = sum(
        layer.weight.numel()
        for name, layer in model.encoder.module.named_modules()
        if isinstance(layer, nn.Linear | nn.Conv2d) and "pooler" not in name
    )
    return 2 * weights * (len(model.split(texts).ids) + control_tokens * len(texts))
