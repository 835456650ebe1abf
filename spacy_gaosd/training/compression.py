"""Making a smaller pipeline from a transformer one: in int8, or with layers to distil into."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language

from ..backends.int8 import Int8Encoder
from ..backends.ngrams import NgramEncoder
from ..backends.screen import Screen
from ..core.errors import InputError
from ..models.encoders.transformer import TransformerEncoder
from ..models.quantization import quantize
from ..pipeline.loading import ModelSource, copy_pipeline, find_tagger, load_pipeline
from .blending import blend_with_pretrained
from .vocabulary import trim_vocabulary

# Each thread runs a batch of its own, and small ones stay in its core's cache.
_BATCH_PIECES = 512


def load_transformer_pipeline(model: ModelSource, *, or_int8: bool = False) -> Language:
    nlp = load_pipeline(model)
    encoder = find_tagger(nlp).model.encoder
    if not (
        isinstance(encoder, TransformerEncoder) or (or_int8 and isinstance(encoder, Int8Encoder))
    ):
        raise InputError(f"{model} does not have a spacy-gaosd.TransformerEncoder.v1.")
    return nlp


def with_other_layers(original: Language, changes: Mapping[str, Any]) -> Language:
    """Return a copy with `changes` to its model's config, the same lexicon and no weights."""
    nlp, tagger = copy_pipeline(original), find_tagger(original)
    config = dict(nlp.get_pipe_config(tagger.name))
    config |= {name: tagger.cfg[name] for name in tagger.cfg["configured"]}
    config["model"] = {**config["model"], **changes}
    nlp.replace_pipe(tagger.name, config.pop("factory"), config=config)
    find_tagger(nlp).model.attrs["lexicon"] = tagger.model.attrs["lexicon"]
    return nlp


def add_screen(nlp: Language, small: ModelSource) -> None:
    """Embed the n-gram pipeline `small` in `nlp`, to skip plainly harmless sentences quickly."""
    model, source = find_tagger(nlp).model, find_tagger(load_pipeline(small)).model
    is_alike = all(
        getattr(source.settings, name) == getattr(model.settings, name)
        for name in ("comment_score", "comment_labels")
    )
    if not (
        is_alike and model.settings.reads_sentences and isinstance(source.encoder, NgramEncoder)
    ):
        raise InputError(
            f"{small} cannot be the screen. That must have the n-gram encoder, and score each "
            "sentence with this pipeline's comment_score and comment_labels."
        )
    head = {name: one for name, one in source.head_weights().items() if name.startswith("comment.")}
    model.attrs["screen"] = Screen(source.encoder.weights.by_name | head).to_bytes()


def to_int8(
    model: ModelSource, pieces: int = 0, texts: Sequence[str] = (), blend: str = ""
) -> Language:
    """Return an int8 copy, first blended with the pretrained encoder `blend` if that is given.

    If `pieces` is set, trim its vocabulary to that size, using `texts`.
    """
    from ..models.onnx_export import export_int8

    original = load_transformer_pipeline(model)
    nlp = with_other_layers(original, {"encoder": {"@architectures": "spacy-gaosd.Int8Encoder.v1"}})
    source, target = find_tagger(original).model, find_tagger(nlp).model
    target.shims[0].from_bytes(source.shims[0].to_bytes())
    target.attrs.update(source.attrs)
    transformer = source.encoder.transformer
    if blend:
        blend_with_pretrained(transformer, blend)
    weights = target.encoder.weights.by_name = quantize(transformer)
    reader, config = source.encoder.reader, copy.deepcopy(transformer.config)
    tokenizer = source.encoder.subwords.to_str()
    if pieces:
        controls = [*reader.before, *reader.after, reader.pad_id]
        plain = [source.read(text).text for text in texts]
        tokenizer, rows = trim_vocabulary(source.encoder.subwords, plain, pieces, controls)
        names = {layer: name for name, layer in transformer.named_modules()}
        for part in ("weight", "step"):
            key = f"{names[transformer.get_input_embeddings()]}.{part}"
            weights[key] = weights[key][rows]
        config.vocab_size = len(rows)
    graph, graph_weights = export_int8(transformer, weights)
    target.encoder.attrs.update(
        graph=graph,
        graph_weights=graph_weights,
        config=config.to_json_string(),
        tokenizer=tokenizer,
        reader=reader._replace(batch_pieces=_BATCH_PIECES)._asdict(),
    )
    return nlp
