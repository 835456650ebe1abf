"""The thinc model of `toxic_spancat`: an encoder, and what is read off its features."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, cast

import srsly
import torch
from spacy.util import registry
from thinc.api import Model, deserialize_attr, serialize_attr
from torch import Tensor, nn
from torch.nn import functional

from ..decoding import UnitScores
from ..disguises.lexicon import Lexicon
from ..disguises.sieve import reveal_quickly
from ..errors import InputError, require_choice, require_range
from ..joined import Joined
from ..optimizer import Weights
from ..posts import SPAN_TYPES, Post
from ..words import replace_lone_surrogates
from .comment_score import COMMENT_SCORES
from .encoders.base import Encoder
from .encoders.side_by_side import SideBySide
from .heads.base import Head
from .heads.vote import VOTES, VoteHead
from .losses import JointLoss, Logits
from .pieces import Pieces, place_in_original
from .saving import make_shim
from .static_vectors import StaticVectors


class Tagged(NamedTuple):
    """The model's output for a batch of texts."""

    pieces: Pieces
    logits: Logits
    summaries: Tensor  # (texts, width)


class Voter(NamedTuple):
    encoder: Model
    head: Head


@registry.architectures("spacy-gaosd.Voter.v1")
def build_voter(encoder: Model, head: Head) -> Voter:
    return Voter(encoder, head)


@registry.architectures("spacy-gaosd.Tagger.v1")
def build_tagger(
    encoder: Model,
    head: Head,
    read_disguises: bool = True,
    comment_weight: float = 0.5,
    type_weight: float = 0.5,
    voters: dict[str, Any] | None = None,
    vote: str = "mean",
    comment_score: str = "top",
) -> Model:
    require_choice("comment_score", comment_score, COMMENT_SCORES)
    require_choice("vote", vote, VOTES)
    require_range("comment_weight", comment_weight, 0)
    require_range("type_weight", type_weight, 0)
    if voters:
        # By name, as a saved config may list them in another order.
        others = [voters[name] for name in sorted(voters)]
        if not all(isinstance(one, Voter) for one in others):
            raise InputError("Each block of voters must be a spacy-gaosd.Voter.v1.")
        encoder = SideBySide([encoder, *(one.encoder for one in others)])
        head = VoteHead([head, *(one.head for one in others)], vote)
    loss = JointLoss(comment_weight, type_weight)
    scorer = COMMENT_SCORES[comment_score]()
    return TaggerModel(encoder, head, scorer, loss, read_disguises=read_disguises)


class TaggerModel(Model[Sequence[str], Tagged]):
    """Takes one or more texts. Its backward pass takes the gradient of their logits."""

    def __init__(
        self,
        encoder: Model,
        head: Head,
        comment_score: nn.Module,
        loss: JointLoss,
        *,
        read_disguises: bool,
    ) -> None:
        self.head, self.comment_score = head, comment_score
        types = nn.LazyLinear(len(SPAN_TYPES))
        self.heads = nn.ModuleDict({"units": head, "types": types, "comment": self.comment_score})
        super().__init__(
            "toxic_tagger",
            _forward,
            init=_init,
            layers=[encoder],
            shims=[make_shim(self.heads)],
            attrs={"dropout_rate": 0.0, "lexicon": Lexicon({}, [])},
        )
        self.encoder = cast(Encoder, encoder)
        self.trains_head_only = False
        self._loss = loss
        self._read_disguises = read_disguises
        self._home_process = os.getpid()

    @property
    def torch_module(self) -> nn.Module:
        return nn.ModuleDict({"encoder": self.encoder.module, "heads": self.heads})

    @property
    def weights(self) -> Weights:
        return Weights(list(self.encoder.module.parameters()), list(self.heads.parameters()))

    def learn_lexicon(self, posts: Iterable[Post]) -> None:
        """Add to the words that it knows."""
        if self._read_disguises:
            self.attrs["lexicon"] = self.attrs["lexicon"].joined_with(Lexicon.learn(posts))

    def split(self, texts: Sequence[str]) -> Pieces:
        texts = list(map(replace_lone_surrogates, texts))
        if not self._read_disguises:
            return self.encoder.split(Joined.of(texts))
        plain = [reveal_quickly(text, self.attrs["lexicon"]) for text in texts]
        return place_in_original(self.encoder.split(Joined.of([one.text for one in plain])), plain)

    def tag(self, pieces: Pieces, *, is_train: bool) -> Tagged:
        if os.getpid() != self._home_process:
            # We are a worker. Torch's thread pool does not survive a fork, and would hang.
            torch.set_num_threads(1)
        trains_encoder = is_train and not self.trains_head_only
        with torch.set_grad_enabled(trains_encoder):
            features, summaries = self.encoder.encode(pieces, is_train=trains_encoder)
        with torch.set_grad_enabled(is_train):
            features = functional.dropout(features, self.attrs["dropout_rate"], is_train)
            units = self.head(features, pieces)
            cuts = pieces.joined.cuts(self.head.units(pieces))
            comments = self.comment_score(self.head.probabilities(units), cuts, summaries)
            return Tagged(pieces, Logits(units, self.heads["types"](features), comments), summaries)

    def unit_scores(self, tagged: Tagged) -> UnitScores:
        probabilities = self.head.probabilities(tagged.logits.units.detach().cpu().double())
        return UnitScores(self.head.units(tagged.pieces), probabilities.numpy())

    def get_loss(self, tagged: Tagged, golds: Sequence[Post]) -> tuple[float, Logits]:
        """The loss, and its gradient."""
        leaves = Logits(*(part.detach().requires_grad_() for part in tagged.logits))
        loss = self._loss(self.head, tagged.pieces, leaves, golds)
        return loss.item(), Logits(*torch.autograd.grad(loss, leaves, materialize_grads=True))


def _init(model: TaggerModel, X: object = None, Y: object = None) -> None:
    model.encoder.load_pretrained()
    for part in model.torch_module.modules():
        if isinstance(part, StaticVectors):
            part.load_pretrained()
    types = list(model.heads["types"].parameters())
    is_blank = any(map(nn.parameter.is_lazy, types))
    # One pass gives the heads' lazy layers their shapes.
    model.predict(["a"])
    for weight in types if is_blank else []:
        # Without typed gold they stay at zero, so no span gets a random type.
        nn.init.zeros_(weight)


def _forward(
    model: TaggerModel, texts: Sequence[str], is_train: bool
) -> tuple[Tagged, Callable[[Logits], Sequence[str]]]:
    tagged = model.tag(model.split(texts), is_train=is_train)

    def backprop(d_logits: Logits) -> Sequence[str]:
        torch.autograd.backward(tagged.logits, d_logits)
        return texts

    return tagged, backprop


@serialize_attr.register(Lexicon)
def _save_lexicon(_: Lexicon, lexicon: Lexicon, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps([lexicon.counts, lexicon.rude])


@deserialize_attr.register(Lexicon)
def _load_lexicon(_: Lexicon, data: bytes, name: str, model: Model) -> Lexicon:
    return Lexicon(*srsly.msgpack_loads(data))
