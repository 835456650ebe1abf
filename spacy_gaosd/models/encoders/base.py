"""What every encoder provides. Each is also a thinc model, which saves and loads it."""

from typing import NamedTuple, NoReturn, Protocol

from torch import Tensor, nn

from ...joined import Joined
from ..pieces import Pieces


class Encoded(NamedTuple):
    features: Tensor  # (pieces, width)
    summaries: Tensor  # (texts, width): in BERT, the first window's [CLS]


class Encoder(Protocol):
    @property
    def fine_tuning_rate(self) -> float:
        """A rate at which a trained pipeline can go on learning."""

    @property
    def module(self) -> nn.Module:
        """The weights that training changes."""

    def load_pretrained(self) -> None:
        """Get ready to train, unless there are weights already."""

    def split(self, joined: Joined) -> Pieces: ...

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded: ...


def not_called(model: object, X: object, is_train: bool) -> NoReturn:
    """The forward pass that thinc asks for."""
    raise NotImplementedError("The tagger calls split() and encode().")
