"""Heads that score each sentence. `backends.heads.score_sentences` runs them in NumPy."""

import numpy as np
import torch
from torch import Tensor, nn

from ..backends.heads import EMPTY_LOGIT, WIDEST_LOGIT
from ..core.sentences import Sentences
from .encoders.base import highest_rows, pool_texts

_WIDTH = 128


class SmoothMaxHead(nn.Module):
    """A head that sums the odds of a sentence's pieces, so more words cannot dilute an attack."""

    def __init__(self, n_labels: int) -> None:
        super().__init__()
        self.output = nn.LazyLinear(n_labels)

    def forward(self, features: Tensor, sentences: Sentences) -> tuple[Tensor, None]:
        """Map features of shape (pieces, width) to each sentence's logits."""
        cuts = sentences.cuts
        sizes = torch.as_tensor(np.diff(cuts)).to(features)[:, None]
        odds = self.output(features).clamp(-WIDEST_LOGIT, WIDEST_LOGIT).exp()
        logits = (pool_texts(odds, cuts) * sizes).clamp(min=torch.finfo().tiny).log()
        return logits.masked_fill(sizes == 0, EMPTY_LOGIT), None


class SentenceHead(nn.Module):
    """A head that runs a hidden layer on each sentence's mean and maximum features."""

    def __init__(self, n_labels: int) -> None:
        super().__init__()
        self.hidden = nn.LazyLinear(_WIDTH)
        self.output = nn.Linear(_WIDTH, n_labels)
        nn.init.constant_(self.output.bias, -2)

    def forward(self, features: Tensor, sentences: Sentences) -> tuple[Tensor, Tensor]:
        """Map features of shape (pieces, width) to each sentence's logits and pooled features."""
        cuts = sentences.cuts
        pooled = torch.cat([pool_texts(features, cuts), highest_rows(features, cuts)], 1)
        is_empty = torch.as_tensor(np.diff(cuts) == 0, device=features.device)
        logits = self.output(self.hidden(pooled).relu())
        return logits.masked_fill(is_empty[:, None], EMPTY_LOGIT), pooled
