"""A trained transformer in int8, run by ONNX Runtime on the CPU."""

import os
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from thinc.api import Model, Shim
from tokenizers import Tokenizer

from ..core.pieces import Pieces
from ..core.ragged import RaggedText
from .arrays import NO_WEIGHTS, Floats
from .base import Cached, not_called
from .cores import count_threads
from .subwords import split_into_subwords
from .windows import Padded, WindowReader


class Int8Weights(Shim):
    """Quantized weights. They are saved compressed, as they use only part of int8's range."""

    def __init__(self, by_name: Mapping[str, NDArray] | None = None) -> None:
        super().__init__(None)
        self.by_name = dict(by_name or {})

    def to_bytes(self) -> bytes:
        packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        return packer.compress(safetensors.numpy.save(self.by_name)) + packer.flush()

    def from_bytes(self, data: bytes) -> Self:
        self.by_name = safetensors.numpy.load(zlib.decompress(data))
        return self


class Int8Encoder(Model):
    """A quantized transformer encoder, whose graph and weights come from `gaosd quantize`.

    In format 1, the graph holds the weights, and no transformer config is saved.
    """

    def __init__(self, weights: Int8Weights | None = None) -> None:
        attrs = {"graph": b"", "graph_weights": [], "tokenizer": "", "reader": {}, "config": ""}
        self.weights = weights or Int8Weights()
        super().__init__("int8_encoder", not_called, attrs=attrs, shims=[self.weights])
        self.settings: dict[str, Any] = {}
        self._tokenizer, self._session = Cached[Tokenizer](), Cached[Any]()
        self._home_process = os.getpid()

    @property
    def subwords(self) -> Tokenizer:
        if not (saved := self.attrs["tokenizer"]):
            raise ValueError(NO_WEIGHTS)
        return self._tokenizer.get(saved, lambda: Tokenizer.from_str(saved))

    def split(self, joined: RaggedText) -> Pieces:
        return split_into_subwords(joined, self.subwords)

    def encode(self, pieces: Pieces) -> tuple[Floats, Floats]:
        """Return a vector for each piece, and a summary vector for each text."""
        session = self._session.get(
            (self.attrs["graph"], id(self.weights.by_name)), self._start_session
        )
        batches, places, firsts = WindowReader(**self.attrs["reader"]).plan(pieces)

        def run(batch: Padded) -> Floats:
            return np.concatenate(session.run(None, {"ids": batch[0], "mask": batch[1]})[0])

        # Each thread runs its own batch, as many of ONNX Runtime's operators use only one thread.
        threads = count_threads() if os.getpid() == self._home_process else 1
        with ThreadPoolExecutor(threads) as pool:
            flat = np.concatenate(list(pool.map(run, batches)))
        return flat[places], flat[firsts]

    def _start_session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        names = self.attrs["graph_weights"]
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(self.weights.by_name[n]) for n in names]
        options.add_external_initializers(names, values)
        return onnxruntime.InferenceSession(
            self.attrs["graph"],
            options,
            ["CPUExecutionProvider"],
            # On a CPU, the fused operator is slower than the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
