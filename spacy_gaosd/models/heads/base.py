"""What every head provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from torch import Tensor, nn

from ...core.offsets import Range, RangeArray
from ...core.pieces import Pieces


class Head(nn.Module, ABC):
    """The base of heads that score units. Layers are lazy, as the encoder's width comes later."""

    def units(self, pieces: Pieces) -> RangeArray:
        """Return the character range of each row of logits. By default, these are the words."""
        return pieces.by_word.wholes

    @abstractmethod
    def forward(self, features: Tensor, pieces: Pieces) -> Tensor:
        """Map features of shape (pieces, width) to logits of shape (units, classes).

        The rows are those of a whole batch, one text after another, and there may be none.
        """

    @abstractmethod
    def probabilities(self, logits: Tensor) -> Tensor:
        """Return the probability that each unit is toxic, of shape (units,)."""

    @abstractmethod
    def loss(self, logits: Tensor, units: RangeArray, gold: Sequence[Range]) -> Tensor:
        """Return the negative log-likelihood of one text's gold ranges, summed over its units."""
