"""A copy of a transformer that is laid out for speed on a CPU, and cannot be trained."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# oneDNN compiles a kernel for each number of rows, so that number is rounded up.
_ROW_STEP = 16
_USUAL_ROWS = 1024


def can_pack(device: torch.device) -> bool:
    """Whether this is an x86 CPU, where oneDNN's kernels were measured to be the faster."""
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return device.type == "cpu" and is_x86 and torch.backends.mkldnn.is_available()


class PackedLinear(nn.Module):
    """Its weights are converted and reordered once, where autocast and BLAS do so at each call."""

    def __init__(self, layer: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        weight = layer.weight.detach().to(dtype)
        self._packed = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
        self._bias = None if layer.bias is None else layer.bias.detach().to(dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        count = len(rows)
        if count % _ROW_STEP:
            rows = functional.pad(rows, (0, 0, 0, -count % _ROW_STEP))
        outputs = torch.ops.mkldnn._linear_pointwise(rows, self._packed, self._bias, "none", [], "")
        return outputs[:count].unflatten(0, inputs.shape[:-1])


def copy_for_inference(transformer: Any, dtype: torch.dtype) -> Any:
    packed = {
        id(layer): PackedLinear(layer, dtype)
        for layer in transformer.modules()
        if isinstance(layer, nn.Linear)
    }
    return copy.deepcopy(transformer, packed).to(dtype).eval()
