"""The thinc model of `generated_detector`: an encoder, and one logit for each text."""

from collections.abc import Callable, Sequence
from typing import cast

import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..joined import Joined
from ..optimizer import Weights
from ..words import replace_lone_surrogates
from .encoders.base import Encoder
from .encoders.surprisal import SurprisalEncoder
from .pieces import pool_texts
from .saving import make_shim

# Four numbers must keep up with hundreds, at a rate that suits those.
_SURPRISAL_GAIN = 30


@registry.architectures("spacy-gaosd.Classifier.v1")
def build_classifier(encoder: Model, language_model: str = "") -> Model:
    return ClassifierModel(encoder, SurprisalEncoder(language_model) if language_model else None)


class ClassifierModel(Model[Sequence[str], Tensor]):
    """It reads the mean of a text's pieces, as [CLS] would see only a long text's first window."""

    def __init__(self, encoder: Model, language_model: SurprisalEncoder | None) -> None:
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
    joined = Joined.of(list(map(replace_lone_surrogates, texts)))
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
