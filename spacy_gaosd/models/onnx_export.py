"""From a Hugging Face encoder to an ONNX graph with int8 weights."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn


class _Features(nn.Module):
    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = copy.deepcopy(transformer).cpu()
        self.transformer.set_attn_implementation("eager")

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of its own deprecations, and of operators that no encoder uses."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            yield
    finally:
        logging.disable(logging.NOTSET)


@_quietly()
def export_int8(transformer: Any) -> bytes:
    """The graph maps `ids` and `mask` to features. Activations are quantized as it runs."""
    ids, mask = torch.full((2, 5), 7), torch.ones((2, 5), dtype=torch.long)
    sizes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    program: Any = torch.onnx.export(
        _Features(transformer).eval(),
        (ids, mask),
        input_names=["ids", "mask"],
        dynamic_shapes=[sizes, sizes],
        verbose=False,
    )
    model = program.model_proto
    # These hold stack traces, with local paths.
    for part in [model.graph, *model.graph.node]:
        part.ClearField("metadata_props")
    model.graph.ClearField("value_info")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        # Without VNNI, an x86 CPU sums products in 16 bits, which full-range weights overflow.
        quantize_dynamic(model, path, ["MatMul"], per_channel=True, reduce_range=True)
        return onnx.load(path).SerializeToString()
