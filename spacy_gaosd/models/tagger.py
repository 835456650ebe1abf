"""The trainable model of `toxic_spancat`: an encoder, with heads for spans, types and comments."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, cast

import torch
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from ..backends.arrays import Floats
from ..backends.base import BaseTagger, TaggerSettings
from ..backends.heads import NumpyExactSpanHead, NumpyHead, NumpyPieceHead, NumpyWordBIOHead
from ..backends.int8 import Int8Encoder
from ..backends.ngrams import NgramEncoder
from ..backends.predictions import Prediction
from ..core.decoding import UnitScores
from ..core.pieces import Pieces
from ..core.posts import Post
from .comment_head import CommentHead
from .devices import default_device
from .encoders.base import highest_rows
from .encoders.int8 import TorchInt8Encoder
from .encoders.ngrams import TorchNgramEncoder
from .heads.base import Head
from .heads.exact_span import ExactSpanHead
from .heads.piece import PieceHead
from .heads.word_bio import WordBIOHead
from .losses import Logits, joint_loss
from .optimizer import Weights
from .saving import make_shim
from .sentence_head import SentenceHead, SmoothMaxHead


class Tagged(NamedTuple):
    """The model's output for a batch of texts."""

    pieces: Pieces
    logits: Logits
    summaries: Tensor  # (texts, width)
    sentence_logits: Tensor | None = None  # (sentences, labels)
    sentence_features: Tensor | None = None


def in_torch(part: Any) -> Any:
    """Return an untrained torch version of a backend's encoder or head. Others pass through."""
    encoders = {NgramEncoder: TorchNgramEncoder, Int8Encoder: TorchInt8Encoder}
    heads = {
        NumpyPieceHead: PieceHead,
        NumpyWordBIOHead: WordBIOHead,
        NumpyExactSpanHead: ExactSpanHead,
    }
    if type(part) in heads:
        return heads[type(part)](**vars(part))
    return encoders[type(part)](**part.settings) if type(part) in encoders else part


class TorchTagger(BaseTagger):
    """The tagger in torch. It takes texts, and its backward pass takes their logits' gradient."""

    # Off by default, as a process that has used a GPU cannot fork workers.
    scores_on_gpu = False

    def __init__(self, encoder: Model, head: Head | NumpyHead, settings: TaggerSettings) -> None:
        encoder, self.head = in_torch(encoder), cast(Head, in_torch(head))
        kind, n_labels = settings.comment_score, len(settings.comment_labels)
        by_sentence = {"smooth_max": SmoothMaxHead, "sentences": SentenceHead}.get(kind)
        comment = by_sentence(n_labels) if by_sentence else CommentHead(kind, n_labels)
        types = nn.LazyLinear(len(settings.span_types))
        self.heads = nn.ModuleDict({"units": self.head, "types": types, "comment": comment})
        super().__init__(_forward, encoder, make_shim(self.heads), settings, _init)
        self.trains_head_only = False
        self._home_process = os.getpid()

    @property
    def torch_module(self) -> nn.Module:
        return nn.ModuleDict({"encoder": self.encoder.module, "heads": self.heads})

    @property
    def weights(self) -> Weights:
        return Weights(list(self.encoder.module.parameters()), list(self.heads.parameters()))

    def tag(self, pieces: Pieces, *, is_train: bool) -> Tagged:
        """Run the encoder and the heads, and track gradients if `is_train`."""
        if os.getpid() != self._home_process:
            # We are a worker. Torch's thread pool does not survive a fork, and would hang.
            torch.set_num_threads(1)
        trains_encoder = is_train and not self.trains_head_only
        with torch.set_grad_enabled(trains_encoder):
            features, summaries = self.encoder.encode(pieces.for_encoder, is_train=trains_encoder)
        with torch.set_grad_enabled(is_train):
            features = functional.dropout(features, self.attrs["dropout_rate"], is_train)
            units, types = self.head(features, pieces), self.heads["types"](features)
            if sentences := pieces.sentences:
                own, pooled = self.heads["comment"](features, sentences)
                logits = Logits(units, types, highest_rows(own, sentences.by_text))
                return Tagged(pieces, logits, summaries[sentences.by_text[:-1]], own, pooled)
            cuts = pieces.joined.cuts(self.head.units(pieces))
            comments = self.heads["comment"](self.head.probabilities(units), cuts, summaries)
            return Tagged(pieces, Logits(units, types, comments), summaries)

    def predict_pieces(self, pieces: Pieces) -> Prediction:
        if self.scores_on_gpu:
            self.use_gpu()
        _, (units, types, _), summaries, *by_sentence = self.tag(pieces, is_train=False)
        scores = UnitScores(
            self.head.units(pieces), self.head.probabilities(units.cpu().double()).numpy()
        )
        arrays = (one.cpu().numpy() for one in (types, summaries, *by_sentence) if one is not None)
        return Prediction(pieces, scores, *arrays)

    def head_weights(self) -> Mapping[str, Floats]:
        state = self.heads["comment"].state_dict(prefix="comment.")
        return {name: one.cpu().numpy() for name, one in state.items()}

    def use_gpu(self) -> None:
        self.torch_module.to(default_device())

    def get_loss(self, tagged: Tagged, golds: Sequence[Post]) -> tuple[float, Logits]:
        """Return the loss, and its gradient with respect to the logits."""
        leaves = Logits(*(part.detach().requires_grad_() for part in tagged.logits))
        loss = joint_loss(self.settings, self.head, tagged.pieces, leaves, golds)
        return loss.item(), Logits(*torch.autograd.grad(loss, leaves, materialize_grads=True))


def _init(model: TorchTagger, X: object = None, Y: object = None) -> None:
    model.encoder.load_pretrained()
    for part in model.torch_module.modules():
        if hasattr(part, "load_pretrained"):
            cast(Any, part).load_pretrained()
    types = list(model.heads["types"].parameters())
    is_blank = any(map(nn.parameter.is_lazy, types))
    # One pass gives the heads' lazy layers their shapes.
    model.predict(["a"])
    for weight in types if is_blank else []:
        # Without gold span types, these weights stay at zero, so no span gets a random type.
        nn.init.zeros_(weight)
    if is_blank and isinstance(comment := model.heads["comment"], SmoothMaxHead):
        # A sentence adds up the odds of some twenty pieces, and most sentences are harmless.
        nn.init.constant_(comment.output.bias, -5)


def _forward(
    model: TorchTagger, texts: Sequence[str], is_train: bool
) -> tuple[Tagged, Callable[[Logits], Sequence[str]]]:
    tagged = model.tag(model.split(texts), is_train=is_train)

    def backprop(d_logits: Logits) -> Sequence[str]:
        torch.autograd.backward(tagged.logits, d_logits)
        return texts

    return tagged, backprop
