"""The `toxic_spancat` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.pipeline import SpanCategorizer
from spacy.pipeline.spancat import build_ngram_suggester
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Config, Model, Optimizer, set_dropout_rate

from ..decoding import AGGREGATIONS, DECODERS
from ..errors import InputError, require_choice, require_known_format, require_range
from ..models.losses import Logits
from ..models.tagger import Tagged, TaggerModel
from ..optimizer import FusedAdamW
from ..phrases import PhraseLists
from ..span_groups import CATS_KEY, LABEL, SPANS_KEY, make_group, read_gold, require_gold
from ..verdicts import Verdict
from .judging import Judge

PIPELINE_FORMAT = 1

DEFAULT_CONFIG = """
[model]
@architectures = "spacy-gaosd.Tagger.v1"

[model.encoder]
@architectures = "spacy-gaosd.TransformerEncoder.v1"
name = "sentence-transformers/all-MiniLM-L6-v2"

[model.head]
@architectures = "spacy-gaosd.WordBIOHead.v1"
"""


@Language.factory(
    "toxic_spancat",
    assigns=["doc.spans", "doc.cats"],
    default_config={
        "model": Config().from_str(DEFAULT_CONFIG)["model"],
        "spans_key": SPANS_KEY,
        "threshold": 0.5,
        "flag_threshold": 0.5,
        "aggregation": "mean",
        "focus": 0.0,
        "decoder": "threshold",
        "allow": [],
        "deny": [],
        "scorer": {"@scorers": "spacy-gaosd.ToxicSpanScorer.v1"},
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
    aggregation: str,
    focus: float,
    decoder: str,
    allow: list[str],
    deny: list[str],
    scorer: Callable | None,
) -> "ToxicSpanCategorizer":
    require_range("threshold", threshold, 0, 1)
    require_range("flag_threshold", flag_threshold, 0, 1)
    require_range("focus", focus, 0, 10)
    require_choice("aggregation", aggregation, AGGREGATIONS)
    require_choice("decoder", decoder, DECODERS)
    if not isinstance(model, TaggerModel):
        raise InputError("toxic_spancat needs a model built by spacy-gaosd.Tagger.v1.")
    settings = {
        "spans_key": spans_key,
        "threshold": threshold,
        "flag_threshold": flag_threshold,
        "aggregation": aggregation,
        "focus": focus,
        "decoder": decoder,
    }
    phrases = PhraseLists(allow=allow, deny=deny)
    return ToxicSpanCategorizer(
        nlp.vocab, model, name, settings=settings, phrases=phrases, scorer=scorer
    )


class ToxicSpanCategorizer(SpanCategorizer):
    """Marks the offensive stretches of a text. It scores every word, so it has no suggester."""

    model: Any  # A TaggerModel, where the base class declares a model of candidate spans.

    def __init__(
        self,
        vocab: Vocab,
        model: TaggerModel,
        name: str,
        *,
        settings: dict[str, Any],
        phrases: PhraseLists,
        scorer: Callable | None,
    ) -> None:
        super().__init__(vocab, model, build_ngram_suggester([1]), name, scorer=scorer)  # type: ignore[arg-type]
        self.cfg.update(settings, configured=settings, format_version=PIPELINE_FORMAT)
        self._phrases = phrases
        self._has_seen_gold = False
        self.add_label(LABEL)

    def add_label(self, label: str) -> int:
        if label != LABEL:
            raise InputError(f"toxic_spancat has the one label {LABEL}; it cannot add {label!r}.")
        return super().add_label(label)

    def predict(self, docs: Iterable[Doc]) -> list[Verdict]:
        return self.judge([doc.text for doc in docs])

    def judge(self, texts: Sequence[str]) -> list[Verdict]:
        return self.rules.for_each(texts, self.rules.verdicts)

    @property
    def rules(self) -> Judge:
        return Judge(self.model, self._phrases, self.cfg)

    def set_annotations(self, docs: Iterable[Doc], verdicts: Sequence[Verdict]) -> None:
        key = self.key
        for doc, verdict in zip(docs, verdicts, strict=True):
            doc.cats[CATS_KEY] = verdict.score
            doc.spans[key] = make_group(
                doc,
                key,
                verdict.ranges,
                scores=np.array(verdict.span_scores, dtype=np.float32),
                offsets=list(map(list, verdict.ranges)),
                types=verdict.types,
                flagged=verdict.is_flagged,
            )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, "ToxicSpanCategorizer.initialize")
        for label in labels or []:
            self.add_label(label)
        references = [example.reference for example in get_examples()]
        # Given no data, nlp.initialize() passes one doc without annotations.
        if len(references) > 1 or references[0].spans:
            require_gold(references, self.key)
            self._has_seen_gold = True
            self.model.learn_lexicon(read_gold(doc, self.key) for doc in references)
        self.model.initialize()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "ToxicSpanCategorizer.update")
        # The gold offsets belong to the reference's text.
        references = [example.reference for example in examples]
        if not any(map(len, references)):
            return losses
        # A sourced component is never initialized, so its data is first seen here.
        if not self._has_seen_gold and any(doc.spans for doc in references):
            require_gold(references, self.key)
            self._has_seen_gold = True
        set_dropout_rate(self.model, drop)
        outputs, backprop = self.model.begin_update([doc.text for doc in references])
        loss, d_logits = self.get_loss(examples, outputs)
        backprop(d_logits)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(  # type: ignore[override]
        self, examples: Iterable[Example], outputs: Tagged
    ) -> tuple[float, Logits]:
        golds = [read_gold(example.reference, self.key) for example in examples]
        return self.model.get_loss(outputs, golds)

    def finish_update(self, sgd: Optimizer) -> None:
        if isinstance(sgd, FusedAdamW):
            sgd.step(self.model.weights)
        else:
            super().finish_update(sgd)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(super().from_bytes, bytes_data, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(super().from_disk, path, exclude)

    def _load(self, load: Callable[..., object], source: object, exclude: Iterable[str]) -> Self:
        """Load the saved state, but keep each setting that the config has changed since the save.

        `cfg["configured"]` records what the config said. So an override at `spacy.load` wins,
        and a value assigned to `cfg` before saving survives as it does in spancat.
        """
        configured = self.cfg["configured"]
        load(source, exclude=[*exclude, "vocab", "model"])
        require_known_format("The pipeline", self.cfg["format_version"], PIPELINE_FORMAT)
        saved = self.cfg["configured"]
        self.cfg.update(
            {key: value for key, value in configured.items() if value != saved.get(key)}
        )
        self.cfg["configured"] = configured
        load(source, exclude=[*exclude, "cfg"])
        return self
