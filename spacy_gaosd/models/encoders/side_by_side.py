"""Several encoders as one, for a vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from ...joined import Joined
from ..pieces import Pieces, pool_words
from .base import Encoded, Encoder, not_called


@dataclass(frozen=True)
class _Words(Pieces):
    by_encoder: Sequence[Pieces] = ()


class SideBySide(Model):
    """Its pieces are words, as the encoders share no others.

    A word's features are each encoder's in turn, padded to one width so that they split evenly.
    """

    def __init__(self, encoders: Sequence[Model]) -> None:
        super().__init__("side_by_side", not_called, layers=encoders)
        self._encoders = cast(Sequence[Encoder], encoders)

    @property
    def fine_tuning_rate(self) -> float:
        return min(encoder.fine_tuning_rate for encoder in self._encoders)

    @property
    def module(self) -> nn.Module:
        return nn.ModuleList(encoder.module for encoder in self._encoders)

    def load_pretrained(self) -> None:
        for encoder in self._encoders:
            encoder.load_pretrained()

    def split(self, joined: Joined) -> Pieces:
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
    """A word that the tokenizer drops gets zeros."""
    rows = np.searchsorted(pieces.words[:, 0], pieces.by_word.wholes[:, 0])
    return features.new_zeros(len(pieces.words), features.shape[1]).index_copy(
        0, torch.as_tensor(rows, device=features.device), pool_words(features, pieces)
    )
