"""The trainable version of the int8 encoder. It is quantized again when it is saved."""

import json
from typing import Any, NoReturn, Self

import torch
from thinc.api import Optimizer, PyTorchShim
from torch import nn
from transformers import AutoConfig, AutoModel

from ...backends.int8 import Int8Encoder, Int8Weights
from ...backends.windows import WindowReader
from ...core.errors import InputError
from ...core.pieces import Pieces
from ..quantization import load_quantized, quantize
from .base import Encoded
from .windowed import WindowedTransformer


class _Requantized(Int8Weights):
    """A shim that holds the float32 transformer during training, and quantizes it on saving."""

    transformer: Any = None

    def finish_update(self, optimizer: Optimizer) -> None:
        """Apply one of thinc's own optimizers, which look up their moments by the shim's id."""
        if self.transformer is not None:
            shim = PyTorchShim(self.transformer)
            shim.id = self.id
            shim.finish_update(optimizer)

    def to_bytes(self) -> bytes:
        if self.transformer is None:
            return super().to_bytes()
        return Int8Weights(quantize(self.transformer, self.by_name)).to_bytes()

    def from_bytes(self, data: bytes) -> Self:
        self.transformer = None
        return super().from_bytes(data)


class TorchInt8Encoder(Int8Encoder, WindowedTransformer):
    """An encoder that runs in int8 until its torch weights are first used, and then in torch."""

    weights: _Requantized
    mixed_precision = True

    def __init__(self) -> None:
        Int8Encoder.__init__(self, _Requantized())
        WindowedTransformer.__init__(self)
        self._is_in_training = True
        # An empty module that moves with the heads, so that the features can go to their device.
        self._stand_in: Any = nn.Module()
        self._stand_in.register_buffer("place", torch.zeros(0), persistent=False)

    @property
    def transformer(self) -> Any:
        if not self.attrs["config"]:
            _refuse_training()
        if self.weights.transformer is None:
            config = AutoConfig.for_model(**json.loads(self.attrs["config"]))
            self.weights.transformer = AutoModel.from_config(config)
            load_quantized(self.weights.transformer, self.weights.by_name)
        return self.weights.transformer

    @property
    def module(self) -> nn.Module:
        return self.transformer if self.attrs["config"] else self._stand_in

    @property
    def reader(self) -> WindowReader:
        return WindowReader(**self.attrs["reader"])

    def load_pretrained(self) -> None:
        if not self.attrs["graph"]:
            _refuse_training()

    def encode(self, pieces: Pieces, *, is_train: bool = False) -> Any:
        if is_train or self.weights.transformer is not None:
            return self.encode_windows(pieces, is_train=is_train)
        return Encoded(
            *(torch.as_tensor(one).to(self._stand_in.place) for one in super().encode(pieces))
        )


def _refuse_training() -> NoReturn:
    raise InputError(
        "This int8 pipeline cannot be trained, as it has no weights or release 0.1.0 made it. "
        "Run `gaosd quantize` on a transformer one."
    )
