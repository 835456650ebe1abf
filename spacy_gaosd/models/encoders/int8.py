"""The int8 encoder, under a head that only torch can run."""

from typing import Any, NoReturn

import torch
from torch import nn

from ...backends.int8 import Int8Encoder
from ...core.errors import InputError
from ...core.pieces import Pieces
from .base import Encoded


class TorchInt8Encoder(Int8Encoder):
    def __init__(self) -> None:
        super().__init__()
        # It has no weights to move to a GPU. This shows where the head has gone.
        self.module: Any = nn.Module()
        self.module.register_buffer("place", torch.zeros(0), persistent=False)

    @property
    def fine_tuning_rate(self) -> float:
        _refuse_training()

    def load_pretrained(self) -> None:
        if not self.attrs["graph"]:
            _refuse_training()

    def encode(self, pieces: Pieces, *, is_train: bool = False) -> Any:
        if is_train:
            _refuse_training()
        arrays = super().encode(pieces)
        return Encoded(*(torch.as_tensor(one).to(self.module.place) for one in arrays))


def _refuse_training() -> NoReturn:
    raise InputError(
        "An int8 pipeline cannot be trained. Train a transformer one, then run `gaosd quantize`."
    )
