"""How fast this machine multiplies matrices."""

import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn

from ..models.encoders.inference import PackedLinear, can_pack
from ..runtime import default_device, has_bfloat16

_SIZE = 1536


@torch.no_grad()
def describe_machine() -> dict[str, Any]:
    """For each device and precision, the GFLOP/s of the fastest kernel that we know."""
    rates: dict[str, float] = {}
    for device in {"cpu", default_device().type}:
        for precision in ["float32", *(["bfloat16"] if has_bfloat16(device) else [])]:
            layer = nn.Linear(_SIZE, _SIZE, device=device, dtype=getattr(torch, precision))
            kernels: list[nn.Module] = [layer]
            if can_pack(layer.weight.device):
                kernels.append(PackedLinear(layer, layer.weight.dtype))
            rates[f"{device} {precision}"] = max(
                _rate(partial(kernel, layer.weight)) for kernel in kernels
            )
    integers = torch.randint(-127, 127, (_SIZE, _SIZE), dtype=torch.int8)
    rates["cpu int8"] = _rate(partial(torch._int_mm, integers, integers.T))
    return {"threads": torch.get_num_threads(), "torch": torch.__version__, "gflops": rates}


def _rate(multiply: Callable[[], torch.Tensor]) -> float:
    # Reading a value waits for a GPU to finish.
    seconds = min(timeit.repeat(lambda: multiply()[0, 0].item(), number=1, repeat=10))
    return 2 * _SIZE**3 / seconds / 1e9
