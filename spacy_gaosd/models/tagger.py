"""The thinc model of `toxic_spancat`: an encoder, and what is read off its features."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import safetensors.torch
import srsly
import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, PyTorchShim, deserialize_attr, serialize_attr
from torch import Tensor, nn
from torch.nn import functional

from ..decoding import UnitScores
from ..disguises.lexicon import Lexicon
from ..disguises.plain_text import reveal
from ..errors import require_range
from ..optimizer import Weights
from ..posts import SPAN_TYPES, Post
from ..words import snap_to_words
from .comment_score import CommentScore
from .encoder import TransformerEncoder
from .heads.base import Head
from .pieces import Pieces, place_in_original
from .span_types import type_loss


class Logits(NamedTuple):
    units: Tensor  # (units, classes)
    types: Tensor  # (pieces, types)
    comment: Tensor  # ()


class Tagged(NamedTuple):
    """The model's output for one doc."""

    post: Pieces
    logits: Logits
    summary: Tensor  # (width,)


@registry.architectures("spacy-gaosd.Tagger.v1")
def build_tagger(
    encoder: TransformerEncoder,
    head: Head,
    read_disguises: bool = True,
    comment_weight: float = 0.5,
    type_weight: float = 0.5,
) -> Model:
    require_range("comment_weight", comment_weight, 0)
    require_range("type_weight", type_weight, 0)
    return TaggerModel(
        encoder,
        head,
        read_disguises=read_disguises,
        comment_weight=comment_weight,
        type_weight=type_weight,
    )


class TaggerModel(Model[Sequence[Doc], list[Tagged]]):
    """Reads only each doc's text. Its backward pass takes the gradient of each doc's logits."""

    def __init__(
        self,
        encoder: TransformerEncoder,
        head: Head,
        *,
        read_disguises: bool,
        comment_weight: float,
        type_weight: float,
    ) -> None:
        types = nn.LazyLinear(len(SPAN_TYPES))
        heads = nn.ModuleDict({"units": head, "types": types, "comment": CommentScore()})
        shim = PyTorchShim(heads, serialize_model=_save_heads, deserialize_model=_load_heads)
        super().__init__(
            "toxic_tagger",
            _forward,
            init=_init,
            layers=[encoder],
            shims=[shim],
            attrs={"dropout_rate": 0.0, "lexicon": Lexicon({}, [])},
        )
        self.encoder = encoder
        self.head = head
        self.heads = heads
        self._read_disguises = read_disguises
        self._comment_weight = comment_weight
        self._type_weight = type_weight

    @property
    def torch_module(self) -> nn.Module:
        return nn.ModuleDict({"encoder": self.encoder.transformer, "heads": self.heads})

    @property
    def weights(self) -> Weights:
        return Weights(list(self.encoder.transformer.parameters()), list(self.heads.parameters()))

    def learn_lexicon(self, posts: Iterable[Post]) -> None:
        if self._read_disguises:
            self.attrs["lexicon"] = Lexicon.learn(posts)

    def split(self, texts: Sequence[str]) -> list[Pieces]:
        if not self._read_disguises:
            return self.encoder.split(texts)
        plain = [reveal(text, self.attrs["lexicon"]) for text in texts]
        return list(map(place_in_original, self.encoder.split([one.text for one in plain]), plain))

    def unit_scores(self, tagged: Tagged) -> UnitScores:
        probabilities = self.head.probabilities(tagged.logits.units.detach().cpu().double())
        return UnitScores(self.head.units(tagged.post), probabilities.numpy())

    @torch.no_grad()
    def comment_score(self, scores: UnitScores) -> float:
        return float(self.heads["comment"](torch.as_tensor(scores.probabilities)).sigmoid())

    def get_loss(
        self, outputs: Sequence[Tagged], golds: Sequence[Post]
    ) -> tuple[float, list[Logits]]:
        """The mean loss per unit, and its gradient."""
        leaves = [
            Logits(*(part.detach().requires_grad_() for part in tagged.logits))
            for tagged in outputs
        ]
        losses = [
            loss
            for logits, tagged, gold in zip(leaves, outputs, golds, strict=True)
            for loss in self._losses(logits, tagged.post, gold)
        ]
        loss = torch.stack(losses).sum() / max(1, sum(len(logits.units) for logits in leaves))
        loss.backward()
        gradients = [
            Logits(*(torch.zeros_like(part) if part.grad is None else part.grad for part in logits))
            for logits in leaves
        ]
        return loss.item(), gradients

    def _losses(self, logits: Logits, post: Pieces, gold: Post) -> Iterable[Tensor]:
        """A gold range counts as the words that it touches."""
        for ranges in (opinions := gold.opinions):
            yield self.head.loss(logits.units, post, snap_to_words(post.words, ranges)) / len(
                opinions
            )
        if gold.ratings:
            yield self._type_weight * type_loss(logits.types, post.ranges, gold.ratings)
        if gold.toxicity is not None:
            label = logits.comment.new_tensor(gold.toxicity)
            loss = functional.binary_cross_entropy_with_logits(logits.comment, label)
            yield self._comment_weight * loss


def _init(model: TaggerModel, X: object = None, Y: object = None) -> None:
    model.encoder.load_pretrained()
    types = list(model.heads["types"].parameters())
    is_blank = any(map(nn.parameter.is_lazy, types))
    # One pass gives the heads' lazy layers their shapes.
    _tag(model, model.split(["a"]), is_train=False)
    for weight in types if is_blank else []:
        # Without typed gold they stay at zero, so no span gets a random type.
        nn.init.zeros_(weight)


def _forward(
    model: TaggerModel, docs: Sequence[Doc], is_train: bool
) -> tuple[list[Tagged], Callable[[list[Logits]], Sequence[Doc]]]:
    outputs = _tag(model, model.split([doc.text for doc in docs]), is_train=is_train)

    def backprop(d_logits: list[Logits]) -> Sequence[Doc]:
        torch.autograd.backward(
            [part for tagged in outputs for part in tagged.logits],
            [part for gradients in d_logits for part in gradients],
        )
        return docs

    return outputs, backprop


def _tag(model: TaggerModel, posts: Sequence[Pieces], *, is_train: bool) -> list[Tagged]:
    outputs: dict[int, Tagged] = {}
    with torch.set_grad_enabled(is_train):
        for index, (features, summary) in model.encoder.encode(posts, is_train=is_train):
            features = functional.dropout(features, model.attrs["dropout_rate"], is_train)
            units = model.head(features, posts[index])
            comment = model.heads["comment"](model.head.probabilities(units))
            logits = Logits(units, model.heads["types"](features), comment)
            outputs[index] = Tagged(posts[index], logits, summary)
    return [outputs[index] for index in range(len(posts))]


def _save_heads(heads: nn.Module) -> bytes:
    """thinc's default is a pickle, which can run code when it is loaded."""
    state = heads.state_dict()
    is_blank = any(map(nn.parameter.is_lazy, state.values()))
    return b"" if is_blank else safetensors.torch.save(state)


def _load_heads(heads: nn.Module, data: bytes, device: torch.device) -> nn.Module:
    if data:
        heads.load_state_dict(safetensors.torch.load(data))
    return heads.to(device)


@serialize_attr.register(Lexicon)
def _save_lexicon(_: Lexicon, lexicon: Lexicon, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps([lexicon.counts, lexicon.rude])


@deserialize_attr.register(Lexicon)
def _load_lexicon(_: Lexicon, data: bytes, name: str, model: Model) -> Lexicon:
    return Lexicon(*srsly.msgpack_loads(data))
