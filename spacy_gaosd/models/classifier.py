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
from .pieces import pool_texts
from .saving import make_shim


@registry.architectures("spacy-gaosd.Classifier.v1")
def build_classifier(encoder: Model) -> Model:
    return ClassifierModel(encoder)


class ClassifierModel(Model[Sequence[str], Tensor]):
    """It reads the mean of a text's pieces, as [CLS] would see only a long text's first window."""

    def __init__(self, encoder: Model) -> None:
        self.output = nn.LazyLinear(1)
        super().__init__(
            "classifier", _forward, init=_init, layers=[encoder], shims=[make_shim(self.output)]
        )
        self.encoder = cast(Encoder, encoder)

    @property
    def weights(self) -> Weights:
        return Weights(list(self.encoder.module.parameters()), list(self.output.parameters()))


def _init(model: ClassifierModel, X: object = None, Y: object = None) -> None:
    model.encoder.load_pretrained()
    # One pass gives the lazy layer its shape.
    model.predict(["a"])


def _forward(
    model: ClassifierModel, texts: Sequence[str], is_train: bool
) -> tuple[Tensor, Callable[[Tensor], Sequence[str]]]:
    pieces = model.encoder.split(Joined.of(list(map(replace_lone_surrogates, texts))))
    with torch.set_grad_enabled(is_train):
        features = model.encoder.encode(pieces, is_train=is_train).features
        logits = model.output(pool_texts(features, pieces.cuts))[:, 0]

    def backprop(d_logits: Tensor) -> Sequence[str]:
        logits.backward(d_logits)
        return texts

    return logits, backprop
