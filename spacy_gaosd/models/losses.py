"""The tagger's loss: spans, their types, and the comment as a whole."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..posts import Post
from ..words import snap_to_words
from .heads.base import Head
from .pieces import Pieces
from .span_types import type_loss


class Logits(NamedTuple):
    units: Tensor  # (units, classes)
    types: Tensor  # (pieces, types)
    comments: Tensor  # (texts,)


class JointLoss(NamedTuple):
    """The weights say how many units' loss a comment's label, or a span's type, is worth."""

    comment_weight: float
    type_weight: float

    def __call__(self, head: Head, pieces: Pieces, logits: Logits, golds: Sequence[Post]) -> Tensor:
        """The mean per unit."""
        terms = torch.stack(list(self._terms(head, pieces, logits, golds)))
        return terms.sum() / max(1, len(logits.units))

    def _terms(
        self, head: Head, pieces: Pieces, logits: Logits, golds: Sequence[Post]
    ) -> Iterator[Tensor]:
        joined, units = pieces.joined, head.units(pieces)
        unit_cuts, word_cuts = joined.cuts(units), joined.cuts(pieces.words)
        for index, gold in enumerate(golds):
            own_units, own_words, own_pieces = (
                slice(*cuts[index : index + 2]) for cuts in (unit_cuts, word_cuts, pieces.cuts)
            )
            start = joined.starts[index]
            for ranges in (opinions := gold.opinions):
                # A gold range counts as the words that it touches.
                snapped = snap_to_words(pieces.words[own_words] - start, ranges)
                loss = head.loss(logits.units[own_units], units[own_units] - start, snapped)
                yield gold.weight * loss / len(opinions)
            if gold.ratings:
                places = pieces.ranges[own_pieces] - start
                loss = type_loss(logits.types[own_pieces], places, gold.ratings)
                yield gold.weight * self.type_weight * loss
            if gold.toxicity is not None:
                label = logits.comments.new_tensor(gold.toxicity)
                loss = functional.binary_cross_entropy_with_logits(logits.comments[index], label)
                yield gold.weight * self.comment_weight * loss
