"""The `generated_detector` component, which tells a generator's posts from people's."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from ...core.batching import map_in_batches
from ...core.errors import InputError
from ...core.ragged import RaggedText
from ...core.words import replace_lone_surrogates
from ...models.encoders.base import Encoder, pool_texts
from ...models.optimizer import Weights
from ...models.saving import make_shim
from ...models.tagger import in_torch
from ...pipeline.torch_pipe import TorchPipe
from .surprisal import SurprisalEncoder

# Scales up the four surprisal features, to keep up with hundreds of others at one learning rate.
_SURPRISAL_GAIN = 30
GENERATED_KEY = "generated"


class ClassifierModel(Model[Sequence[str], Tensor]):
    """A classifier on the mean of a text's pieces, as [CLS] would see only its first window."""

    def __init__(self, encoder: Model, language_model_name: str) -> None:
        encoder = in_torch(encoder)
        language_model = SurprisalEncoder(language_model_name) if language_model_name else None
        self.output = nn.LazyLinear(1)
        layers = [encoder] if language_model is None else [encoder, language_model]
        super().__init__(
            "classifier", _forward, init=_init, layers=layers, shims=[make_shim(self.output)]
        )
        self.encoder = cast(Encoder, encoder)
        self.language_model = language_model

    @property
    def weights(self) -> Weights:
        return Weights(list(self.encoder.module.parameters()), list(self.output.parameters()))


def _init(model: ClassifierModel, X: object = None, Y: object = None) -> None:
    model.encoder.load_pretrained()
    is_new = nn.parameter.is_lazy(model.output.weight)
    if model.language_model is not None:
        model.language_model.load_pretrained()
    # One pass gives the lazy layer its shape.
    model.predict(["a"])
    if is_new and model.language_model is not None:
        # With the gain, random weights would be far from any answer.
        nn.init.zeros_(model.output.weight)


def _forward(
    model: ClassifierModel, texts: Sequence[str], is_train: bool
) -> tuple[Tensor, Callable[[Tensor], Sequence[str]]]:
    joined = RaggedText.of(list(map(replace_lone_surrogates, texts)))
    pieces = model.encoder.split(joined)
    with torch.set_grad_enabled(is_train):
        features = model.encoder.encode(pieces, is_train=is_train).features
        features = pool_texts(features, pieces.cuts)
        if model.language_model is not None:
            surprise = _SURPRISAL_GAIN * model.language_model.describe(joined)
            features = torch.cat([features, surprise], 1)
        logits = model.output(features)[:, 0]

    def backprop(d_logits: Tensor) -> Sequence[str]:
        logits.backward(d_logits)
        return texts

    return logits, backprop


class GeneratedDetector(TorchPipe):
    """Sets `doc.cats["generated"]` to the probability that a generator wrote the text."""

    format_version = 1

    def __init__(self, vocab: Vocab, model: Model, name: str, *, scorer: Callable | None) -> None:
        if not isinstance(model, ClassifierModel):
            raise InputError("generated_detector needs a model built by spacy-gaosd.Classifier.v1.")
        super().__init__(vocab, model, name, format_version=self.format_version)
        self.scorer = scorer

    def predict(self, docs: Iterable[Doc]) -> list[float]:
        texts = [doc.text for doc in docs]
        return map_in_batches(lambda some: self.model.predict(some).sigmoid().tolist(), texts)

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[float]) -> None:
        for doc, score in zip(docs, scores, strict=True):
            doc.cats[GENERATED_KEY] = score

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "GeneratedDetector.initialize")
        examples = list(get_examples())
        # Given no data, nlp.initialize() passes one doc without annotations.
        if len(examples) > 1 and not self.learnable(examples):
            raise InputError(
                f"The detector learns from doc.cats[{GENERATED_KEY!r}]. No doc has it."
            )
        self.model.initialize()

    def learnable(self, examples: list[Example]) -> list[Example]:
        return [example for example in examples if GENERATED_KEY in example.reference.cats]

    def get_loss(self, examples: Iterable[Example], logits: Tensor) -> tuple[float, Tensor]:
        labels = logits.new_tensor([example.reference.cats[GENERATED_KEY] for example in examples])
        loss = functional.binary_cross_entropy_with_logits(logits, labels).item()
        return loss, (logits.detach().sigmoid() - labels) / len(labels)


def score_detector(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    hits = [
        (example.predicted.cats.get(GENERATED_KEY, 0) >= 0.5) == (label >= 0.5)
        for example in examples
        if (label := example.reference.cats.get(GENERATED_KEY)) is not None
    ]
    accuracy = sum(hits) / len(hits) if hits else None
    return {"cats_generated_accuracy": accuracy, "cats_generated_posts": len(hits)}
