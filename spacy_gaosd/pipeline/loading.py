"""Loading and copying pipelines, and finding the tagger in one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import load_model_from_config

from ..core.errors import InputError, loading
from ..core.results import Result
from .component import ToxicSpanCategorizer

READY_MADE = Path(__file__).parent.parent / "ready_made"
# A pipeline, its folder or its package's name. None is the ready-made one.
ModelSource = Language | str | Path | None


def load(**options: Any) -> Language:
    """Load the ready-made pipeline. It takes the options of `spacy.load`, such as `config`."""
    return spacy.load(READY_MADE, **options)


def load_pipeline(model: ModelSource, **options: Any) -> Language:
    if isinstance(model, Language):
        return model
    with loading(f"pipeline {model or READY_MADE}"):
        return spacy.load(model or READY_MADE, **options)


def copy_pipeline(model: ModelSource) -> Language:
    """A pipeline that can be changed without changing the caller's."""
    if not isinstance(model, Language):
        return load_pipeline(model)
    return load_model_from_config(model.config).from_bytes(model.to_bytes())


def find_tagger(nlp: Language) -> ToxicSpanCategorizer:
    taggers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, ToxicSpanCategorizer)]
    if len(taggers) != 1:
        raise InputError(f"The pipeline needs one toxic_spancat component; it has {len(taggers)}.")
    return taggers[0]


def analyze_texts(nlp: Language, texts: Sequence[str], label: str) -> list[Result]:
    return find_tagger(nlp).analyze(texts, label)
