"""The `toxic_spancat` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.pipeline import SpanCategorizer
from spacy.pipeline.spancat import build_ngram_suggester
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.util import load_config
from spacy.vocab import Vocab
from thinc.api import Config, Model

from ..backends.base import BaseTagger, TaggerSettings
from ..backends.heads import NumpyHead
from ..backends.int8 import Int8Encoder
from ..backends.ngrams import NgramEncoder
from ..backends.tagger import NumpyTagger
from ..core.decoding import AGGREGATIONS, DECODERS
from ..core.errors import InputError, require_choice, require_range
from ..core.phrases import PhraseLists
from ..core.results import Result
from ..formats.span_groups import LABEL, read_gold, require_gold, write_result
from .kinds import require_kinds
from .legacy.predictor import LegacyPredictor, is_legacy
from .prediction import Predictor
from .torch_pipe import TorchPipe

if TYPE_CHECKING:
    from ..models.losses import Logits
    from ..models.tagger import Tagged, TorchTagger


def make_model(encoder: Model, head: Any, settings: TaggerSettings) -> BaseTagger:
    """Return a NumPy tagger if the encoder and the head both run without torch, or a torch one."""
    if isinstance(encoder, NgramEncoder | Int8Encoder) and isinstance(head, NumpyHead):
        return NumpyTagger(encoder, head, settings)
    from ..models.tagger import TorchTagger

    return TorchTagger(encoder, head, settings)


class ToxicSpanCategorizer(TorchPipe, SpanCategorizer):
    """A component that scores comments and marks their toxic spans.

    It scores every word, so it does not use spancat's suggester.
    """

    format_version = 3

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        allow: list[str],
        deny: list[str],
        scorer: Callable | None,
        **settings: Any,
    ) -> None:
        for setting, highest in {"threshold": 1, "flag_threshold": 1, "focus": 10}.items():
            require_range(setting, settings[setting], 0, highest)
        require_choice("aggregation", settings["aggregation"], AGGREGATIONS)
        require_choice("decoder", settings["decoder"], DECODERS)
        if not isinstance(model, BaseTagger):
            raise InputError("toxic_spancat needs a model built by spacy-gaosd.Tagger.v1.")
        require_kinds(settings, model.settings.comment_labels)
        super().__init__(vocab, model, build_ngram_suggester([1]), name, scorer=scorer)
        self.cfg.update(settings, configured=settings, format_version=self.format_version)
        self.phrases = PhraseLists(allow=allow, deny=deny)
        self._has_seen_gold = False
        self.add_label(LABEL)

    def add_label(self, label: str) -> int:
        if label != LABEL:
            raise InputError(f"toxic_spancat has the one label {LABEL}; it cannot add {label!r}.")
        return super().add_label(label)

    def predict(self, docs: Iterable[Doc]) -> list[Result]:
        return self.analyze([doc.text for doc in docs])

    def analyze(self, texts: Sequence[str], label: str = "") -> list[Result]:
        """Return each text's result, without making a Doc. With a label, show a progress bar."""
        results = self.predictor.analyze(texts, label)
        # The model read a copy without lone surrogates.
        return [Result(text, *result[1:]) for text, result in zip(texts, results, strict=True)]

    @property
    def comment_labels(self) -> Sequence[str]:
        return self.model.settings.comment_labels

    @property
    def predictor(self) -> Predictor:
        kind = LegacyPredictor if is_legacy(self.model) else Predictor
        return kind(self.model, self.phrases, self.cfg, self.model.site_layer)

    def trainable_model(self) -> "TorchTagger":
        """Return the model in torch. A NumPy model is converted, and stays converted."""
        from ..models.tagger import TorchTagger

        if isinstance(model := self.model, NumpyTagger):
            twin = TorchTagger(model.encoder, model.head, model.settings)
            self.model = twin.from_bytes(model.to_bytes())
            # The screen is not trained, so it would still clear what the model learns is toxic.
            self.model.attrs.pop("screen", None)
        return self.model

    def set_annotations(self, docs: Iterable[Doc], results: Sequence[Result]) -> None:
        for doc, result in zip(docs, results, strict=True):
            write_result(doc, self.key, result)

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
        self.trainable_model().initialize()

    def learnable(self, examples: list[Example]) -> list[Example]:
        references = [example.reference for example in examples]
        # A sourced component is never initialized, so its data is first seen here.
        if not self._has_seen_gold and any(doc.spans for doc in references):
            require_gold(references, self.key)
            self._has_seen_gold = True
        return examples if any(map(len, references)) else []

    def get_loss(  # type: ignore[override]
        self, examples: Iterable[Example], outputs: "Tagged"
    ) -> tuple[float, "Logits"]:
        golds = [read_gold(example.reference, self.key) for example in examples]
        return self.model.get_loss(outputs, golds)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component, and copy settings assigned to `cfg` into the saved config.cfg.

        spaCy has just written that file with the old values. If they stayed, an override at load
        that equals an old value would be ignored.
        """
        configured, file = self.cfg["configured"], Path(path).parent / "config.cfg"
        current = {name: self.cfg[name] for name in configured}
        config = load_config(file) if current != configured and file.is_file() else Config()
        if block := config.get("components", {}).get(Path(path).name):
            block.update(current)
            config.to_disk(file, interpolate=False)
            self.cfg["configured"] = current
        try:
            super().to_disk(path, exclude=exclude)
        finally:
            self.cfg["configured"] = configured

    def _load(self, load: Callable[..., Any], source: object, exclude: Iterable[str]) -> Self:
        """Load the saved state, but keep each setting that the config has changed since the save.

        `cfg["configured"]` records what the config said. So an override at `spacy.load` wins,
        and a value assigned to `cfg` before saving survives as it does in spancat.
        """
        configured = self.cfg["configured"]
        super()._load(load, source, exclude)
        saved = self.cfg["configured"]
        self.cfg.update(
            {key: value for key, value in configured.items() if value != saved.get(key)}
        )
        self.cfg.update(configured=configured, format_version=self.format_version)
        return self
