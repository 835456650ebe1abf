"""Making a smaller pipeline from a transformer one: in int8, or with layers to distil into."""

from spacy.language import Language

from ..core.errors import InputError, require_extra
from ..models.encoders.transformer import TransformerEncoder
from ..pipeline.loading import ModelSource, copy_pipeline, find_tagger, load_pipeline

# Each thread runs a batch of its own, and small ones stay in its core's cache.
_BATCH_PIECES = 512


def load_transformer_pipeline(model: ModelSource) -> Language:
    nlp = load_pipeline(model)
    if not isinstance(find_tagger(nlp).model.encoder, TransformerEncoder):
        raise InputError(f"{model} does not have a spacy-gaosd.TransformerEncoder.v1.")
    return nlp


def with_other_layers(original: Language, **architectures: str) -> Language:
    """A copy whose tagger has these layers, with no weights, and the same settings and lexicon."""
    nlp, tagger = copy_pipeline(original), find_tagger(original)
    config = dict(nlp.get_pipe_config(tagger.name))
    config |= {name: tagger.cfg[name] for name in tagger.cfg["configured"]}
    config["model"] |= {layer: {"@architectures": name} for layer, name in architectures.items()}
    nlp.replace_pipe(tagger.name, config.pop("factory"), config=config)
    find_tagger(nlp).model.attrs["lexicon"] = tagger.model.attrs["lexicon"]
    return nlp


def to_int8(model: ModelSource) -> Language:
    require_extra("onnx", "onnx", "onnxscript")
    from ..models.onnx_export import export_int8

    original = load_transformer_pipeline(model)
    nlp = with_other_layers(original, encoder="spacy-gaosd.Int8Encoder.v1")
    source, target = find_tagger(original).model, find_tagger(nlp).model
    target.shims[0].from_bytes(source.shims[0].to_bytes())
    target.encoder.attrs.update(
        graph=export_int8(source.encoder.transformer),
        tokenizer=source.encoder.tokenizer.backend_tokenizer.to_str(),
        reader=source.encoder.reader._replace(batch_pieces=_BATCH_PIECES)._asdict(),
    )
    nlp.meta["requirements"] = [*nlp.meta.get("requirements", []), "onnxruntime>=1.20"]
    return nlp
