"""Several models that learn apart, and vote on each word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from ..backends.base import not_called
from ..core.errors import InputError, require_choice
from ..core.offsets import Range, RangeArray
from ..core.pieces import Pieces
from ..core.ragged import RaggedText
from ..models.encoders.base import Encoded, Encoder, pool_words
from ..models.heads.base import Head
from ..models.tagger import in_torch


class Voter(NamedTuple):
    encoder: Model
    head: Head


def join_voters(encoder: Model, head: Head, voters: dict[str, Any], vote: str) -> Voter:
    """Combine an encoder and head with the other `voters` into one ensemble encoder and head."""
    require_choice("vote", vote, ["mean", "median"])
    if not voters:
        return Voter(encoder, head)
    # By name, as a saved config may list them in another order.
    members = [Voter(encoder, head), *(voters[name] for name in sorted(voters))]
    if not all(isinstance(one, Voter) for one in members):
        raise InputError("Each block of voters must be a spacy-gaosd.Voter.v1.")
    encoders, heads = (list(map(in_torch, parts)) for parts in zip(*members, strict=True))
    return Voter(SideBySide(encoders), VoteHead(heads, vote))


class VoteHead(Head):
    """A head that gives each word the mean or median of its member heads' probabilities."""

    def __init__(self, heads: Sequence[Head], vote: str) -> None:
        super().__init__()
        self.members = nn.ModuleList(heads)
        self._heads, self._vote = list(heads), vote
        self._widths: list[int] = []

    def units(self, pieces: Pieces) -> RangeArray:
        return self._heads[0].units(pieces)

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        shares = features.tensor_split(len(self._heads), 1)
        logits = [head(own, pieces) for head, own in zip(self._heads, shares, strict=True)]
        self._widths = [own.shape[1] for own in logits]
        return torch.cat(logits, 1)

    def probabilities(self, logits: Tensor) -> Tensor:
        votes = torch.stack([head.probabilities(own) for head, own in self._each(logits)], 1)
        if self._vote == "median":
            # It passes a threshold when most of the voters do.
            left_out = (len(self._heads) - 1) // 2
            votes = votes.sort(1).values[:, left_out : len(self._heads) - left_out]
        return votes.mean(1)

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        return torch.stack([head.loss(own, units, gold) for head, own in self._each(logits)]).mean()

    def _each(self, logits: Tensor) -> Iterator[tuple[Head, Tensor]]:
        return zip(self._heads, logits.split(self._widths, 1), strict=True)


@dataclass(frozen=True)
class _Words(Pieces):
    by_encoder: Sequence[Pieces] = ()


class SideBySide(Model):
    """An encoder that runs several others. Its pieces are words, the only unit that they share.

    A word's features are each encoder's in turn, padded to one width so that they split evenly.
    """

    def __init__(self, encoders: Sequence[Model]) -> None:
        super().__init__("side_by_side", not_called, layers=encoders)
        self._encoders = cast(Sequence[Encoder], encoders)

    @property
    def module(self) -> nn.Module:
        return nn.ModuleList(encoder.module for encoder in self._encoders)

    def load_pretrained(self) -> None:
        for encoder in self._encoders:
            encoder.load_pretrained()

    def split(self, joined: RaggedText) -> Pieces:
        each = [encoder.split(joined) for encoder in self._encoders]
        words = each[0].words
        ids = np.zeros(len(words), np.int64)
        return _Words(joined, ids, joined.cuts(words), words, words, by_encoder=each)

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        features, summaries = [], []
        for encoder, own in zip(self._encoders, cast(_Words, pieces).by_encoder, strict=True):
            encoded = encoder.encode(own, is_train=is_train)
            features.append(_for_every_word(encoded.features, own))
            summaries.append(encoded.summaries)
        widest = max(own.shape[1] for own in features)
        padded = [functional.pad(own, (0, widest - own.shape[1])) for own in features]
        return Encoded(torch.cat(padded, 1), torch.cat(summaries, 1))


def _for_every_word(features: Tensor, pieces: Pieces) -> Tensor:
    """Pool the pieces' features into a row for each word, with zeros if the tokenizer drops it."""
    rows = np.searchsorted(pieces.words[:, 0], pieces.by_word.wholes[:, 0])
    return features.new_zeros(len(pieces.words), features.shape[1]).index_copy(
        0, torch.as_tensor(rows, device=features.device), pool_words(features, pieces)
    )
