"""A trained transformer in int8, run by ONNX Runtime on the CPU."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from thinc.api import Model
from tokenizers import Tokenizer

from ..core.pieces import Pieces
from ..core.ragged import RaggedText
from .arrays import NO_WEIGHTS, Floats
from .base import Cached, not_called
from .subwords import split_into_subwords
from .windows import Padded, WindowReader


class Int8Encoder(Model):
    """`gaosd quantize` fills in its attrs, which thinc saves."""

    def __init__(self) -> None:
        attrs = {"graph": b"", "tokenizer": "", "reader": {}}
        super().__init__("int8_encoder", not_called, attrs=attrs)
        self.settings: dict[str, Any] = {}
        self._tokenizer, self._session = Cached[Tokenizer](), Cached[Any]()
        self._home_process = os.getpid()

    def split(self, joined: RaggedText) -> Pieces:
        if not (saved := self.attrs["tokenizer"]):
            raise ValueError(NO_WEIGHTS)
        return split_into_subwords(
            joined, self._tokenizer.get(saved, lambda: Tokenizer.from_str(saved))
        )

    def encode(self, pieces: Pieces) -> tuple[Floats, Floats]:
        session = self._session.get(self.attrs["graph"], self._start_session)
        batches, places, firsts = WindowReader(**self.attrs["reader"]).plan(pieces)

        def run(batch: Padded) -> Floats:
            return np.concatenate(session.run(None, {"ids": batch[0], "mask": batch[1]})[0])

        # A batch for each thread, as many of ONNX Runtime's operators do not share out their work.
        threads = _count_threads() if os.getpid() == self._home_process else 1
        with ThreadPoolExecutor(threads) as pool:
            flat = np.concatenate(list(pool.map(run, batches)))
        return flat[places], flat[firsts]

    def _start_session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(
            self.attrs["graph"],
            options,
            ["CPUExecutionProvider"],
            # On a CPU, the fused operator is slower than the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )


def _count_threads() -> int:
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(wanted))
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
