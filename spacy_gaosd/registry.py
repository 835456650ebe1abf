"""Every name that a config can use, with its settings. setup.cfg lists each as an entry point.

spaCy imports this module into every program, so each function imports its code only when called.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model, Optimizer


def _layer(kind: str, **settings: object) -> dict[str, object]:
    return {"@architectures": f"spacy-gaosd.{kind}.v1", **settings}


_SPAN_DEFAULTS = {
    "spans_key": "toxic",
    "threshold": 0.5,
    "scorer": {"@scorers": "spacy-gaosd.ToxicSpanScorer.v1"},
}


@Language.factory(
    "toxic_spancat",
    assigns=["doc.spans", "doc.cats"],
    default_config={
        "model": _layer(
            "Tagger",
            encoder=_layer("TransformerEncoder", name="sentence-transformers/all-MiniLM-L6-v2"),
            head=_layer("WordBIOHead"),
        ),
        **_SPAN_DEFAULTS,
        "flag_threshold": 0.5,
        "kind_thresholds": {},
        "ignore": [],
        "aggregation": "mean",
        "focus": 0.0,
        "decoder": "threshold",
        "allow": [],
        "deny": [],
    },
    default_score_weights={
        "spans_toxic_char_f": 1.0,
        "spans_toxic_char_p": 0.0,
        "spans_toxic_char_r": 0.0,
        "spans_toxic_f": 0.0,
    },
)
def make_toxic_spancat(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    threshold: float,
    flag_threshold: float,
    kind_thresholds: dict[str, float],
    ignore: list[str],
    aggregation: str,
    focus: float,
    decoder: str,
    allow: list[str],
    deny: list[str],
    scorer: Callable | None,
) -> Callable:
    from .pipeline.component import ToxicSpanCategorizer

    return ToxicSpanCategorizer(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        flag_threshold=flag_threshold,
        kind_thresholds=kind_thresholds,
        ignore=ignore,
        aggregation=aggregation,
        focus=focus,
        decoder=decoder,
        allow=allow,
        deny=deny,
        scorer=scorer,
    )


@registry.tokenizers("spacy-gaosd.Tokenizer.v1")
def create_tokenizer() -> Callable:
    from .pipeline.tokenizer import make_comment_tokenizer

    return make_comment_tokenizer


@registry.scorers("spacy-gaosd.ToxicSpanScorer.v1")
def make_toxic_span_scorer() -> Callable:
    from .pipeline.scorer import score_toxic_spans

    return score_toxic_spans


@registry.architectures("spacy-gaosd.Tagger.v1")
def build_tagger(
    encoder: Model,
    head: Any,
    read_disguises: bool = True,
    comment_weight: float = 0.5,
    type_weight: float = 0.5,
    voters: dict[str, Any] | None = None,
    vote: str = "mean",
    comment_score: str = "top",
    comment_labels: list[str] | None = None,
    clear_below: float = 0.025,
) -> Model:
    from .backends.base import TaggerSettings
    from .pipeline.component import make_model

    labels = comment_labels or ["toxic"]
    settings = TaggerSettings(
        read_disguises, comment_weight, type_weight, comment_score, labels, clear_below
    )
    if voters or vote != "mean":
        from .research.ensemble import join_voters

        encoder, head = join_voters(encoder, head, voters or {}, vote)
    return make_model(encoder, head, settings)


@registry.architectures("spacy-gaosd.TransformerEncoder.v1")
def build_transformer_encoder(
    name: str,
    window: int = 256,
    overlap: int = 32,
    batch_pieces: int = 1024,
    mixed_precision: bool = True,
    freeze_embeddings: bool = True,
    transformer_config: dict[str, Any] | None = None,
    frozen_layers: int = 0,
    question: str = "",
) -> Model:
    from .models.encoders.transformer import TransformerEncoder

    return TransformerEncoder(
        name,
        window,
        overlap,
        batch_pieces,
        mixed_precision,
        freeze_embeddings,
        transformer_config,
        frozen_layers,
        question,
    )


@registry.architectures("spacy-gaosd.NgramEncoder.v1")
def build_ngram_encoder(
    rows: int = 68_000, width: int = 64, dropout: float = 0.1, mixers: int = 0
) -> Model:
    from .backends.ngrams import NgramEncoder

    return NgramEncoder(rows, width, dropout, mixers)


@registry.architectures("spacy-gaosd.Int8Encoder.v1")
def build_int8_encoder() -> Model:
    from .backends.int8 import Int8Encoder

    return Int8Encoder()


@registry.architectures("spacy-gaosd.WordBIOHead.v1")
def build_word_bio_head(hidden_width: int = 250) -> Any:
    from .backends.heads import NumpyWordBIOHead

    return NumpyWordBIOHead(hidden_width)


@registry.architectures("spacy-gaosd.PieceHead.v1")
def build_piece_head() -> Any:
    from .backends.heads import NumpyPieceHead

    return NumpyPieceHead()


@registry.architectures("spacy-gaosd.ExactSpanHead.v1")
def build_exact_span_head(hidden_width: int = 250, max_words: int = 4) -> Any:
    from .backends.heads import NumpyExactSpanHead

    return NumpyExactSpanHead(hidden_width, max_words)


@registry.optimizers("spacy-gaosd.FusedAdamW.v1")
def make_fused_adamw(
    learn_rate: float, new_weights_factor: float = 10.0, warmup: float = 0.06, total_steps: int = 0
) -> Optimizer:
    from .models.optimizer import FusedAdamW

    return FusedAdamW(
        learn_rate, new_weights_factor=new_weights_factor, warmup=warmup, total_steps=total_steps
    )


@registry.misc("spacy-gaosd.PaperReward.v1")
def make_paper_reward(
    usefulness_weight: float = 0.1,
    diversity_weight: float = 0.05,
    max_clusters: int = 20,
    max_originals: int | None = None,
) -> Any:
    from .training.gaosd.rewards import PaperReward

    return PaperReward(usefulness_weight, diversity_weight, max_clusters, max_originals)


@registry.misc("spacy-gaosd.DisagreementReward.v1")
def make_disagreement_reward(
    diversity_weight: float = 0.5,
    max_originals: int | None = None,
    steps: int = 12,
    kl_weight: float = 0.02,
) -> Any:
    from .training.gaosd.disagreement import DisagreementReward

    return DisagreementReward(diversity_weight, max_originals, steps, kl_weight)


# The rest are research's, and only they fail without it.


@Language.factory(
    "generated_detector",
    assigns=["doc.cats"],
    default_config={
        "model": _layer(
            "Classifier", encoder=_layer("TransformerEncoder", name="FacebookAI/roberta-base")
        ),
        "scorer": {"@scorers": "spacy-gaosd.DetectorScorer.v1"},
    },
    default_score_weights={"cats_generated_accuracy": 1.0},
)
def make_generated_detector(
    nlp: Language, name: str, model: Model, scorer: Callable | None
) -> Callable:
    from .research.detector.component import GeneratedDetector

    return GeneratedDetector(nlp.vocab, model, name, scorer=scorer)


@Language.factory(
    "toxic_baseline",
    assigns=["doc.spans"],
    default_config={"model": _layer("WordLogReg"), **_SPAN_DEFAULTS},
    default_score_weights={"spans_toxic_char_f": 1.0},
)
def make_toxic_baseline(
    nlp: Language, name: str, model: Any, spans_key: str, threshold: float, scorer: Callable | None
) -> Callable:
    from .research.baselines.component import BaselineTagger

    return BaselineTagger(model, name, spans_key, threshold, scorer)


@registry.scorers("spacy-gaosd.DetectorScorer.v1")
def make_detector_scorer() -> Callable:
    from .research.detector.component import score_detector

    return score_detector


@registry.architectures("spacy-gaosd.Classifier.v1")
def build_classifier(encoder: Model, language_model: str = "") -> Model:
    from .research.detector.component import ClassifierModel

    return ClassifierModel(encoder, language_model)


@registry.architectures("spacy-gaosd.Voter.v1")
def build_voter(encoder: Model, head: Any) -> Any:
    from .research.ensemble import Voter

    return Voter(encoder, head)


@registry.architectures("spacy-gaosd.CRFHead.v1")
def build_crf_head() -> Any:
    from .research.heads.crf import CRFHead

    return CRFHead()


@registry.architectures("spacy-gaosd.PointerHead.v1")
def build_pointer_head() -> Any:
    from .research.heads.pointer import PointerHead

    return PointerHead()


@registry.architectures("spacy-gaosd.LSTMHead.v1")
def build_lstm_head(
    head: Any, width: int = 200, bidirectional: bool = True, dropout: float = 0.2
) -> Any:
    from .research.heads.stacked import LSTMHead

    return LSTMHead(head, width, bidirectional=bidirectional, dropout=dropout)


@registry.architectures("spacy-gaosd.NeighbourHead.v1")
def build_neighbour_head(head: Any, vectors: str, neighbours: int = 10, width: int = 256) -> Any:
    from .research.heads.stacked import NeighbourHead

    return NeighbourHead(head, vectors, neighbours, width)


@registry.architectures("spacy-gaosd.WordEncoder.v1")
def build_word_encoder(rows: int = 100_000, width: int = 100) -> Model:
    from .research.encoders.word_vectors import LearntVectors, WordVectors

    return WordVectors(LearntVectors(rows, width))


@registry.architectures("spacy-gaosd.StaticEncoder.v1")
def build_static_encoder(vectors: str) -> Model:
    from .research.encoders.word_vectors import FrozenVectors, WordVectors

    return WordVectors(FrozenVectors(vectors))


@registry.architectures("spacy-gaosd.AttentionEncoder.v1")
def build_attention_encoder(name: str) -> Model:
    from .research.encoders.attention import AttentionEncoder

    return AttentionEncoder(name)


@registry.architectures("spacy-gaosd.WordLogReg.v1")
def build_word_logreg(inverse_penalty: float = 1.0) -> Any:
    from .research.baselines.word_logreg import WordLogReg

    return WordLogReg(inverse_penalty)


@registry.architectures("spacy-gaosd.FeatureCRF.v1")
def build_feature_crf(l1: float = 0.1, l2: float = 0.1, iterations: int = 100) -> Any:
    from .research.baselines.feature_crf import FeatureCRF

    return FeatureCRF(l1, l2, iterations)
