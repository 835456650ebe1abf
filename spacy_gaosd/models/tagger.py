"""The thinc model of `toxic_spancat`: an encoder, and a head on top of it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import safetensors.torch
import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, PyTorchShim
from torch import Tensor, nn

from ..decoding import UnitScores
from ..offsets import Range
from ..optimizer import Weights
from ..words import snap_to_words
from .encoder import TransformerEncoder
from .heads.base import Head
from .pieces import Pieces


class Tagged(NamedTuple):
    """The model's output for one doc."""

    post: Pieces
    logits: Tensor  # (units, classes)
    summary: Tensor  # (width,)


@registry.architectures("spacy-gaosd.Tagger.v1")
def build_tagger(encoder: TransformerEncoder, head: Head) -> Model:
    return TaggerModel(encoder, head)


class TaggerModel(Model[Sequence[Doc], list[Tagged]]):
    """Reads only each doc's text. Its backward pass takes one gradient of the logits per doc."""

    def __init__(self, encoder: TransformerEncoder, head: Head) -> None:
        shim = PyTorchShim(head, serialize_model=_save_head, deserialize_model=_load_head)
        super().__init__(
            "toxic_tagger",
            _forward,
            init=_init,
            layers=[encoder],
            shims=[shim],
            attrs={"dropout_rate": 0.0},
        )
        self.encoder = encoder
        self.head = head

    @property
    def torch_module(self) -> nn.Module:
        return nn.ModuleDict({"encoder": self.encoder.transformer, "head": self.head})

    @property
    def weights(self) -> Weights:
        return Weights(list(self.encoder.transformer.parameters()), list(self.head.parameters()))

    def unit_scores(self, tagged: Tagged) -> UnitScores:
        probabilities = self.head.probabilities(tagged.logits.detach().cpu().double())
        return UnitScores(self.head.units(tagged.post), probabilities.numpy())

    def get_loss(
        self, outputs: Sequence[Tagged], golds: Sequence[Sequence[Range]]
    ) -> tuple[float, list[Tensor]]:
        """The mean loss per unit, and its gradient. A gold range counts as the words it touches."""
        logits = [tagged.logits.detach().requires_grad_() for tagged in outputs]
        losses = [
            self.head.loss(own_logits, tagged.post, snap_to_words(tagged.post.words, gold))
            for own_logits, tagged, gold in zip(logits, outputs, golds, strict=True)
        ]
        loss = torch.stack(losses).sum() / max(1, sum(map(len, logits)))
        return loss.item(), list(torch.autograd.grad(loss, logits))


def _init(model: TaggerModel, X: object = None, Y: object = None) -> None:
    model.encoder.load_pretrained()
    # One pass gives the head's lazy layers their shapes.
    probe = model.encoder.split(["a"])
    _tag(model, probe, is_train=False)


def _forward(
    model: TaggerModel, docs: Sequence[Doc], is_train: bool
) -> tuple[list[Tagged], Callable[[list[Tensor]], Sequence[Doc]]]:
    outputs = _tag(model, model.encoder.split([doc.text for doc in docs]), is_train=is_train)

    def backprop(d_logits: list[Tensor]) -> Sequence[Doc]:
        torch.autograd.backward([tagged.logits for tagged in outputs], d_logits)
        return docs

    return outputs, backprop


def _tag(model: TaggerModel, posts: Sequence[Pieces], *, is_train: bool) -> list[Tagged]:
    outputs: dict[int, Tagged] = {}
    with torch.set_grad_enabled(is_train):
        for index, (features, summary) in model.encoder.encode(posts, is_train=is_train):
            features = nn.functional.dropout(features, model.attrs["dropout_rate"], is_train)
            outputs[index] = Tagged(posts[index], model.head(features, posts[index]), summary)
    return [outputs[index] for index in range(len(posts))]


def _save_head(head: Head) -> bytes:
    """thinc's default is a pickle, which can run code when it is loaded."""
    state = head.state_dict()
    is_blank = any(map(nn.parameter.is_lazy, state.values()))
    return b"" if is_blank else safetensors.torch.save(state)


def _load_head(head: Head, data: bytes, device: torch.device) -> Head:
    if data:
        head.load_state_dict(safetensors.torch.load(data))
    return head.to(device)
