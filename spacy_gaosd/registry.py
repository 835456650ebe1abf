"""Every name that a config can use, with its settings. setup.cfg lists each as an entry point.

spaCy imports this module into every program, so each function imports its code only when called.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model, Optimizer


def _module(name: str) -> Any:
    return import_module(f".{name}", __package__)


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
    settings = {key: value for key, value in locals().items() if key != "nlp"}
    return _module("pipeline.component").ToxicSpanCategorizer(nlp.vocab, **settings)


@registry.tokenizers("spacy-gaosd.Tokenizer.v1")
def create_tokenizer() -> Callable:
    return _module("pipeline.tokenizer").make_comment_tokenizer


@registry.scorers("spacy-gaosd.ToxicSpanScorer.v1")
def make_toxic_span_scorer() -> Callable:
    return _module("pipeline.scorer").score_toxic_spans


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
    clear_below: float = 0.1,
) -> Model:
    labels = comment_labels or ["toxic"]
    settings = _module("backends.base").TaggerSettings(
        read_disguises, comment_weight, type_weight, comment_score, labels, clear_below
    )
    if voters or vote != "mean":
        encoder, head = _module("research.ensemble").join_voters(encoder, head, voters or {}, vote)
    return _module("pipeline.component").make_model(encoder, head, settings)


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
    return _module("models.encoders.transformer").TransformerEncoder(**locals())


@registry.architectures("spacy-gaosd.NgramEncoder.v1")
def build_ngram_encoder(rows: int = 68_000, width: int = 64, dropout: float = 0.1) -> Model:
    return _module("backends.ngrams").NgramEncoder(rows, width, dropout)


@registry.architectures("spacy-gaosd.Int8Encoder.v1")
def build_int8_encoder() -> Model:
    return _module("backends.int8").Int8Encoder()


@registry.architectures("spacy-gaosd.WordBIOHead.v1")
def build_word_bio_head(hidden_width: int = 250) -> Any:
    return _module("backends.heads").NumpyWordBIOHead(hidden_width)


@registry.architectures("spacy-gaosd.PieceHead.v1")
def build_piece_head() -> Any:
    return _module("backends.heads").NumpyPieceHead()


@registry.architectures("spacy-gaosd.ExactSpanHead.v1")
def build_exact_span_head(hidden_width: int = 250, max_words: int = 4) -> Any:
    return _module("backends.heads").NumpyExactSpanHead(hidden_width, max_words)


@registry.optimizers("spacy-gaosd.FusedAdamW.v1")
def make_fused_adamw(
    learn_rate: float, new_weights_factor: float = 10.0, warmup: float = 0.06, total_steps: int = 0
) -> Optimizer:
    return _module("models.optimizer").FusedAdamW(**locals())


@registry.misc("spacy-gaosd.PaperReward.v1")
def make_paper_reward(
    usefulness_weight: float = 0.1,
    diversity_weight: float = 0.05,
    max_clusters: int = 20,
    max_originals: int | None = None,
) -> Any:
    return _module("training.gaosd.rewards").PaperReward(**locals())


@registry.misc("spacy-gaosd.PerSampleReward.v1")
def make_per_sample_reward(
    usefulness_weight: float = 0.1,
    diversity_weight: float = 0.05,
    usefulness: str = "agreement",
    held_out_share: float = 0.2,
    max_originals: int | None = None,
    steps: int = 6,
    kl_weight: float = 0.05,
) -> Any:
    return _module("training.gaosd.rewards").PerSampleReward(**locals())


@registry.misc("spacy-gaosd.DisagreementReward.v1")
def make_disagreement_reward(
    diversity_weight: float = 0.5,
    max_originals: int | None = None,
    steps: int = 12,
    kl_weight: float = 0.02,
) -> Any:
    return _module("training.gaosd.disagreement").DisagreementReward(**locals())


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
    return _module("research.detector.component").GeneratedDetector(
        nlp.vocab, model, name, scorer=scorer
    )


@Language.factory(
    "toxic_baseline",
    assigns=["doc.spans"],
    default_config={"model": _layer("WordLogReg"), **_SPAN_DEFAULTS},
    default_score_weights={"spans_toxic_char_f": 1.0},
)
def make_toxic_baseline(
    nlp: Language, name: str, model: Any, spans_key: str, threshold: float, scorer: Callable | None
) -> Callable:
    return _module("research.baselines.component").BaselineTagger(
        model, name, spans_key, threshold, scorer
    )


@registry.scorers("spacy-gaosd.DetectorScorer.v1")
def make_detector_scorer() -> Callable:
    return _module("research.detector.component").score_detector


@registry.architectures("spacy-gaosd.Classifier.v1")
def build_classifier(encoder: Model, language_model: str = "") -> Model:
    return _module("research.detector.component").ClassifierModel(encoder, language_model)


@registry.architectures("spacy-gaosd.Voter.v1")
def build_voter(encoder: Model, head: Any) -> Any:
    return _module("research.ensemble").Voter(encoder, head)


@registry.architectures("spacy-gaosd.CRFHead.v1")
def build_crf_head() -> Any:
    return _module("research.heads.crf").CRFHead()


@registry.architectures("spacy-gaosd.PointerHead.v1")
def build_pointer_head() -> Any:
    return _module("research.heads.pointer").PointerHead()


@registry.architectures("spacy-gaosd.LSTMHead.v1")
def build_lstm_head(
    head: Any, width: int = 200, bidirectional: bool = True, dropout: float = 0.2
) -> Any:
    return _module("research.heads.stacked").LSTMHead(
        head, width, bidirectional=bidirectional, dropout=dropout
    )


@registry.architectures("spacy-gaosd.NeighbourHead.v1")
def build_neighbour_head(head: Any, vectors: str, neighbours: int = 10, width: int = 256) -> Any:
    return _module("research.heads.stacked").NeighbourHead(head, vectors, neighbours, width)


@registry.architectures("spacy-gaosd.WordEncoder.v1")
def build_word_encoder(rows: int = 100_000, width: int = 100) -> Model:
    module = _module("research.encoders.word_vectors")
    return module.WordVectors(module.LearntVectors(rows, width))


@registry.architectures("spacy-gaosd.StaticEncoder.v1")
def build_static_encoder(vectors: str) -> Model:
    module = _module("research.encoders.word_vectors")
    return module.WordVectors(module.FrozenVectors(vectors))


@registry.architectures("spacy-gaosd.AttentionEncoder.v1")
def build_attention_encoder(name: str) -> Model:
    return _module("research.encoders.attention").AttentionEncoder(name)


@registry.architectures("spacy-gaosd.WordLogReg.v1")
def build_word_logreg(inverse_penalty: float = 1.0) -> Any:
    return _module("research.baselines.word_logreg").WordLogReg(inverse_penalty)


@registry.architectures("spacy-gaosd.FeatureCRF.v1")
def build_feature_crf(l1: float = 0.1, l2: float = 0.1, iterations: int = 100) -> Any:
    return _module("research.baselines.feature_crf").FeatureCRF(l1, l2, iterations)
