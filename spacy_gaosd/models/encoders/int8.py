"""A trained transformer in int8, run by ONNX Runtime on the CPU."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NoReturn

import torch
from spacy.util import registry
from thinc.api import Model
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...errors import InputError, require_extra
from ...joined import Joined
from ..pieces import Pieces
from .base import Encoded, not_called
from .derived import Derived
from .subwords import split_into_subwords
from .windows import WindowReader


@registry.architectures("spacy-gaosd.Int8Encoder.v1")
def build_int8_encoder() -> Model:
    require_extra("onnx", "onnxruntime")
    return Int8Encoder()


class Int8Encoder(Model):
    """`gaosd quantize` fills in its attrs, which thinc saves."""

    def __init__(self) -> None:
        attrs = {"graph": b"", "tokenizer": "", "reader": {}}
        super().__init__("int8_encoder", not_called, attrs=attrs)
        self.module = nn.Module()
        self._tokenizer, self._session = Derived[Tokenizer](), Derived[Any]()

    @property
    def fine_tuning_rate(self) -> float:
        _refuse_training()

    def load_pretrained(self) -> None:
        if not self.attrs["graph"]:
            _refuse_training()

    def split(self, joined: Joined) -> Pieces:
        saved = self.attrs["tokenizer"]
        return split_into_subwords(
            joined, self._tokenizer.get(saved, lambda: Tokenizer.from_str(saved))
        )

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        if is_train:
            _refuse_training()
        run = partial(_run, self._session.get(self.attrs["graph"], self._start_session))
        reader = WindowReader(**self.attrs["reader"])
        # A batch for each thread, as many of ONNX Runtime's operators do not share out their work.
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            return reader.encode(pieces, run, is_train=False, map_batches=pool.map)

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


def _run(session: Any, ids: Tensor, mask: Tensor) -> Tensor:
    inputs = {"ids": ids.numpy(), "mask": mask.long().numpy()}
    return torch.from_numpy(session.run(None, inputs)[0])


def _refuse_training() -> NoReturn:
    raise InputError(
        "An int8 pipeline cannot be trained. Train a transformer one, then run `gaosd quantize`."
    )
