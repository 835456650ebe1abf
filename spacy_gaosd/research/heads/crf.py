"""A linear-chain CRF over each word's BIO tag.

The forward pass turns the chain into P(tag | the tag before, the text), whose product is the
CRF's probability. So the loss needs no further pass, and each word has its marginal.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ...core.offsets import Range, RangeArray
from ...core.pieces import Pieces
from ...core.ragged import Cuts, owners_of
from ...models.encoders.base import pool_words
from ...models.heads.base import Head
from ...models.heads.word_bio import OUTSIDE, bio_tags

_TAGS = 3


class CRFHead(Head):
    """A CRF head. A word's logits are its three log-marginals, then its nine log-conditionals."""

    def __init__(self) -> None:
        super().__init__()
        self.emissions = nn.LazyLinear(_TAGS)
        self.transitions = nn.Parameter(torch.zeros(_TAGS, _TAGS))

    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        emissions = self.emissions(pool_words(features, pieces))
        return self.chain(emissions, pieces.joined.cuts(self.units(pieces)))

    def chain(self, emissions: Tensor, cuts: Cuts) -> Tensor:
        """Return each word's logits from the emissions. Each text starts as if after an OUTSIDE."""
        if not len(emissions):
            return emissions.repeat(1, 1 + _TAGS)
        owners, longest = owners_of(cuts), int(np.diff(cuts).max())
        # The texts end together, so that no padding comes between a word and the end.
        steps = np.arange(len(owners)) - cuts[owners + 1] + longest
        padded = emissions.new_zeros(longest, len(cuts) - 1, _TAGS)
        padded[steps, owners] = emissions

        ahead, by_step = torch.zeros_like(padded[0]), []
        for own in reversed(padded.unbind()):
            scores = self.transitions + (own + ahead)[:, None]
            by_step.append(scores.log_softmax(2))
            # Only the differences matter, and over a long text the sums would lose them.
            ahead = scores.logsumexp(2).log_softmax(1)
        by_step.reverse()

        firsts = torch.as_tensor(longest - np.diff(cuts), device=emissions.device)[:, None]
        marginals = [by_step[0][:, OUTSIDE]]
        for step, own in enumerate(by_step[1:], start=1):
            carried = (marginals[-1][..., None] + own).logsumexp(1)
            marginals.append(torch.where(step > firsts, carried, own[:, OUTSIDE]))
        by_place = torch.cat([torch.stack(marginals), torch.stack(by_step).flatten(2)], 2)
        return by_place[steps, owners]

    def probabilities(self, logits: Tensor) -> Tensor:
        return 1 - logits[:, :_TAGS].softmax(-1)[:, OUTSIDE]

    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        tags = bio_tags(units, gold)
        before = np.append(OUTSIDE, tags)[:-1]
        return -logits[np.arange(len(tags)), _TAGS + _TAGS * before + tags].sum()
