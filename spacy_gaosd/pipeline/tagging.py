"""Finding the tagger in a pipeline, and running it over posts."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import load_model_from_config

from ..errors import InputError, first_line
from ..models.encoders.transformer import TransformerEncoder
from ..models.tagger import Tagged
from ..progress import progress_bar
from ..verdicts import Verdict
from .judging import Result
from .toxic_spancat import ToxicSpanCategorizer

READY_MADE = Path(__file__).parent.parent / "ready_made"
# A pipeline, its folder or its package's name. None is the ready-made one.
ModelSource = Language | str | Path | None


def load(**options: Any) -> Language:
    """Load the ready-made pipeline. It takes the options of `spacy.load`, such as `config`."""
    return spacy.load(READY_MADE, **options)


def load_pipeline(model: ModelSource) -> Language:
    if isinstance(model, Language):
        return model
    source = model or READY_MADE
    try:
        return spacy.load(source)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the pipeline {source}: {first_line(error)}") from error


def load_transformer_pipeline(model: ModelSource) -> Language:
    nlp = load_pipeline(model)
    if not isinstance(find_tagger(nlp).model.encoder, TransformerEncoder):
        raise InputError(f"{model} does not have a spacy-gaosd.TransformerEncoder.v1.")
    return nlp


def copy_pipeline(model: ModelSource) -> Language:
    """A pipeline that can be changed without changing the caller's."""
    if not isinstance(model, Language):
        return load_pipeline(model)
    return load_model_from_config(model.config).from_bytes(model.to_bytes())


def with_other_layers(original: Language, **architectures: str) -> Language:
    """A copy whose tagger has these layers, with no weights, and the same settings and lexicon."""
    nlp, tagger = copy_pipeline(original), find_tagger(original)
    config = dict(nlp.get_pipe_config(tagger.name))
    config |= {name: tagger.cfg[name] for name in tagger.cfg["configured"]}
    config["model"] |= {layer: {"@architectures": name} for layer, name in architectures.items()}
    nlp.replace_pipe(tagger.name, config.pop("factory"), config=config)
    find_tagger(nlp).model.attrs["lexicon"] = tagger.model.attrs["lexicon"]
    return nlp


def find_tagger(nlp: Language) -> ToxicSpanCategorizer:
    taggers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, ToxicSpanCategorizer)]
    if len(taggers) != 1:
        raise InputError(f"The pipeline needs one toxic_spancat component; it has {len(taggers)}.")
    return taggers[0]


def find_blocks(config: dict[str, Any], key: str) -> Iterator[dict[str, Any]]:
    """Each block that has this setting, such as "name" for a pretrained encoder."""
    if isinstance(config.get(key), str):
        yield config
    for value in config.values():
        if isinstance(value, dict):
            yield from find_blocks(value, key)


def read_tagged(
    tagger: ToxicSpanCategorizer,
    texts: Sequence[str],
    read: Callable[[Tagged], Sequence[Result]],
    label: str,
) -> list[Result]:
    """What `read` makes of each text, with a progress bar."""
    with progress_bar(label, len(texts), "posts") as bar:

        def read_and_count(tagged: Tagged) -> Sequence[Result]:
            bar.update(len(tagged.summaries))
            return read(tagged)

        return tagger.rules.for_each(texts, read_and_count)


def judge_texts(nlp: Language, texts: Sequence[str], label: str) -> list[Verdict]:
    tagger = find_tagger(nlp)
    return read_tagged(tagger, texts, tagger.rules.verdicts, label)
