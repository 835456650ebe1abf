"""The interface of an encoder, which thinc saves and loads, and pooling of its features."""

from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...core.pieces import Pieces
from ...core.ragged import Cuts, RaggedText


class Encoded(NamedTuple):
    features: Tensor  # (pieces, width)
    summaries: Tensor  # (texts, width): in BERT, the first window's [CLS]


class Encoder(Protocol):
    @property
    def module(self) -> nn.Module:
        """The weights that training changes."""

    def load_pretrained(self) -> None:
        """Load the pretrained weights to start training from, unless there are weights already."""

    def split(self, joined: RaggedText) -> Pieces: ...

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded: ...


def pool_texts(features: Tensor, cuts: Cuts) -> Tensor:
    """Return the mean of each text's rows, of shape (texts, width)."""
    rows = torch.arange(len(features), device=features.device)
    return functional.embedding_bag(rows, features, torch.as_tensor(cuts[:-1]).to(rows))


def pool_words(features: Tensor, pieces: Pieces) -> Tensor:
    """Return the mean of each word's pieces, of shape (words, width)."""
    parts = torch.as_tensor(pieces.by_word.parts, device=features.device)
    starts = torch.as_tensor(pieces.by_word.starts, device=features.device)
    return functional.embedding_bag(parts, features, starts) if len(parts) else features[:0]


def highest_rows(rows: Tensor, cuts: Cuts) -> Tensor:
    """Return the column maxima of each `rows[cuts[i]:cuts[i + 1]]`, or zeros if that is empty."""
    if not len(rows):
        return rows.new_zeros(len(cuts) - 1, rows.shape[1])
    places = torch.arange(len(rows), device=rows.device)
    return functional.embedding_bag(places, rows, torch.as_tensor(cuts[:-1]).to(places), mode="max")
