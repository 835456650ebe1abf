"""Making the int8 form of a transformer pipeline."""

from spacy.language import Language

from ..errors import require_extra
from .tagging import ModelSource, find_tagger, load_transformer_pipeline, with_other_layers

# Each thread runs a batch of its own, and small ones stay in its core's cache.
_BATCH_PIECES = 512


def to_int8(model: ModelSource) -> Language:
    require_extra("onnx", "onnxruntime", "onnxscript")
    from ..models.encoders.onnx_export import export_int8

    original = load_transformer_pipeline(model)
    nlp = with_other_layers(original, encoder="spacy-gaosd.Int8Encoder.v1")
    source, target = find_tagger(original).model, find_tagger(nlp).model
    target.heads.load_state_dict(source.heads.state_dict())
    target.encoder.attrs.update(
        graph=export_int8(source.encoder.transformer),
        tokenizer=source.encoder.tokenizer.backend_tokenizer.to_str(),
        reader=source.encoder.reader._replace(batch_pieces=_BATCH_PIECES)._asdict(),
    )
    nlp.meta["requirements"] = [*nlp.meta.get("requirements", []), "onnxruntime>=1.20"]
    return nlp
