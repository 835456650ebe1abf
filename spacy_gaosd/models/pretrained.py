"""The Hugging Face models that the configs and defaults name, each pinned to one commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import transformers
from spacy_transformers.layers import transformer_model


class Pin(NamedTuple):
    commit: str
    licence: str  # As the model's card gives it at that commit.


PINS = {
    "FacebookAI/roberta-base": Pin("e2da8e2f811d1448a5b465c236feacd80ffbac7b", "MIT"),
    "distilbert/distilgpt2": Pin("2290a62682d06624634c1f46a6ad5be0f47f38aa", "Apache-2.0"),
    "google-bert/bert-base-uncased": Pin("86b5e0934494bd15c9632b12f734a8a67f723594", "Apache-2.0"),
    "openai-community/gpt2": Pin("607a30d783dfa663caf39e06633721c8d4cfcd7e", "MIT"),
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "Apache-2.0"
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "Apache-2.0"
    ),
    "unitary/toxic-bert": Pin("4d6c22e74ba2fdd26bc4f7238f50766b045a0d94", "Apache-2.0"),
}


def from_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    """Load a model, tokenizer or config, at its pinned commit if `PINS` has one."""
    return auto_class.from_pretrained(name, **_revision(name) | options)


def load_classifier(name: str, **options: Any) -> Any:
    """Load a Hugging Face text classification pipeline, at its pinned commit if it has one."""
    return transformers.pipeline("text-classification", name, **_revision(name) | options)


@contextmanager
def pinning_spacy_transformers() -> Iterator[None]:
    """Have spacy-transformers load pinned commits. It has no setting for the weights' revision."""
    original = transformer_model.huggingface_from_pretrained
    transformer_model.huggingface_from_pretrained = partial(
        original,
        config_cls=_pinned(transformers.AutoConfig),
        model_cls=_pinned(transformers.AutoModel),
        tokenizer_cls=_pinned(transformers.AutoTokenizer),
    )
    try:
        yield
    finally:
        transformer_model.huggingface_from_pretrained = original


def _pinned(auto_class: Any) -> Any:
    return SimpleNamespace(from_pretrained=partial(from_pretrained, auto_class))


def _revision(name: str) -> dict[str, Any]:
    return {"revision": PINS[name].commit} if name in PINS else {}
