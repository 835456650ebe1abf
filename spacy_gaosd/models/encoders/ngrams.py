"""The trainable torch version of the n-gram encoder in `backends.ngrams`."""

import numpy as np
import torch
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from ...backends.base import not_called
from ...backends.ngrams import DILATIONS, find_rows, lay_out, split_into_words
from ...core.pieces import Pieces
from ...core.ragged import Cuts, RaggedText, owners_of
from ..saving import make_shim
from .base import Encoded, highest_rows, pool_texts


class TorchNgramEncoder(Model):
    def __init__(self, rows: int, width: int, dropout: float, mixers: int) -> None:
        self.module = _Network(rows, width, dropout, mixers)
        super().__init__("ngram_encoder", not_called, shims=[make_shim(self.module, torch.float16)])

    def load_pretrained(self) -> None:
        pass

    def split(self, joined: RaggedText) -> Pieces:
        return split_into_words(joined)

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        self.module.train(is_train)
        features = self.module(pieces)
        return Encoded(features, pool_texts(features, pieces.cuts))


class _Mixer(nn.Module):
    """A hidden layer on each word's features and its text's highest ones."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.word, self.text = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width)
        self.output = nn.Linear(2 * width, width)

    def forward(self, features: Tensor, cuts: Cuts) -> Tensor:
        normal = self.norm(features)
        owners = torch.as_tensor(owners_of(cuts), device=features.device)
        context = self.text(highest_rows(normal, cuts)).index_select(0, owners)
        return self.output((self.word(normal) + context).relu_())


class _Network(nn.Module):
    def __init__(self, rows: int, width: int, dropout: float, mixers: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.1 * torch.randn(rows, width))
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(
            nn.Conv2d(width, width, (1, 3), padding=(0, step), dilation=(1, step))
            for step in DILATIONS
        )
        # Each is named for the layer that it follows.
        last = range(len(DILATIONS) - mixers, len(DILATIONS))
        self.mixers = nn.ModuleDict({str(number): _Mixer(width) for number in last})
        self.dropout = dropout

    def forward(self, pieces: Pieces) -> Tensor:
        """Return features of shape (words, width)."""
        device = self.table.device
        found = find_rows(pieces.vocabulary, len(self.table))
        rows, starts = (torch.as_tensor(one, device=device) for one in found)
        vectors = functional.embedding_bag(rows, self.table, starts)
        vectors = functional.dropout(self.norm(vectors), self.dropout, self.training)

        places, length = lay_out(pieces)
        # oneDNN compiles a kernel for each length, so pad to one of four lengths per doubling.
        step = 2 ** max(4, length.bit_length() - 3)
        ids = np.full(length + -length % step, len(vectors))
        ids[places] = pieces.ids
        is_word = torch.as_tensor(ids < len(vectors), device=device).to(vectors)
        padded = functional.pad(vectors, (0, 0, 0, 1))
        hidden = padded.index_select(0, torch.as_tensor(ids, device=device))
        words = torch.as_tensor(places, device=device)
        for number, layer in enumerate(self.layers):
            # Shaped as a one-row image with its channels last, the input needs no copy to convolve.
            change = layer(hidden[None, None].permute(0, 3, 1, 2)).relu_()[0, :, 0].T
            hidden = torch.addcmul(hidden, change, is_word[:, None])
            if str(number) in self.mixers:
                change = self.mixers[str(number)](hidden.index_select(0, words), pieces.cuts)
                hidden = hidden.index_add(0, words, change)
        return hidden.index_select(0, words)
