"""The `generated_detector` component, which tells a generator's posts from people's."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Config, Model, Optimizer
from torch import Tensor
from torch.nn import functional

from ..batching import batch_by_length
from ..errors import InputError, require_known_format
from ..models.classifier import ClassifierModel
from ..optimizer import FusedAdamW
from ..span_groups import GENERATED_KEY
from .judging import CHARACTERS_AT_ONCE

DETECTOR_FORMAT = 1

DEFAULT_CONFIG = """
[model]
@architectures = "spacy-gaosd.Classifier.v1"

[model.encoder]
@architectures = "spacy-gaosd.TransformerEncoder.v1"
name = "FacebookAI/roberta-base"
"""


@Language.factory(
    "generated_detector",
    assigns=["doc.cats"],
    default_config={
        "model": Config().from_str(DEFAULT_CONFIG)["model"],
        "scorer": {"@scorers": "spacy-gaosd.DetectorScorer.v1"},
    },
    default_score_weights={"cats_generated_accuracy": 1.0},
)
def make_generated_detector(
    nlp: Language, name: str, model: Model, scorer: Callable | None
) -> "GeneratedDetector":
    if not isinstance(model, ClassifierModel):
        raise InputError("generated_detector needs a model built by spacy-gaosd.Classifier.v1.")
    return GeneratedDetector(nlp.vocab, model, name, scorer=scorer)


class GeneratedDetector(TrainablePipe):
    def __init__(
        self, vocab: Vocab, model: ClassifierModel, name: str, *, scorer: Callable | None
    ) -> None:
        super().__init__(vocab, model, name, format_version=DETECTOR_FORMAT)
        self.scorer = scorer

    def predict(self, docs: Iterable[Doc]) -> list[float]:
        texts, scores = [doc.text for doc in docs], dict[int, float]()
        for group in batch_by_length([len(text) + 1 for text in texts], CHARACTERS_AT_ONCE):
            logits = self.model.predict([texts[index] for index in group])
            scores.update(zip(group, logits.sigmoid().tolist(), strict=True))
        return [scores[index] for index in range(len(texts))]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[float]) -> None:
        for doc, score in zip(docs, scores, strict=True):
            doc.cats[GENERATED_KEY] = score

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "GeneratedDetector.initialize")
        examples = list(get_examples())
        # Given no data, nlp.initialize() passes one doc without annotations.
        if len(examples) > 1 and not _labelled(examples):
            raise InputError(
                f"The detector learns from doc.cats[{GENERATED_KEY!r}]. No doc has it."
            )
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
        validate_examples(examples, "GeneratedDetector.update")
        if examples := _labelled(examples):
            logits, backprop = self.model.begin_update([example.text for example in examples])
            loss, d_logits = self.get_loss(examples, logits)
            backprop(d_logits)
            losses[self.name] += loss
            if sgd:
                self.finish_update(sgd)
        return losses

    def get_loss(self, examples: Iterable[Example], logits: Tensor) -> tuple[float, Tensor]:
        labels = logits.new_tensor([example.reference.cats[GENERATED_KEY] for example in examples])
        loss = functional.binary_cross_entropy_with_logits(logits, labels).item()
        return loss, (logits.detach().sigmoid() - labels) / len(labels)

    def finish_update(self, sgd: Optimizer) -> None:
        if isinstance(sgd, FusedAdamW):
            sgd.step(self.model.weights)
        else:
            super().finish_update(sgd)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(super().from_bytes, bytes_data, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(super().from_disk, path, exclude)

    def _load(self, load: Callable[..., Any], source: object, exclude: Iterable[str]) -> Self:
        load(source, exclude=[*exclude, "vocab", "model"])
        require_known_format("The pipeline", self.cfg["format_version"], DETECTOR_FORMAT)
        return load(source, exclude=[*exclude, "cfg"])


def _labelled(examples: Iterable[Example]) -> list[Example]:
    return [example for example in examples if GENERATED_KEY in example.reference.cats]
