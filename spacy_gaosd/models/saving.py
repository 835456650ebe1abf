"""Saving torch weights as safetensors. thinc's default is a pickle, which can run code."""

from functools import partial

import safetensors.torch
import torch
from thinc.api import PyTorchShim
from torch import nn


def make_shim(module: nn.Module, dtype: torch.dtype = torch.float32) -> PyTorchShim:
    """Wrap a module in a thinc shim that saves it as safetensors, with floats in `dtype`."""
    return PyTorchShim(module, serialize_model=partial(_save, dtype), deserialize_model=_load)


def _save(dtype: torch.dtype, module: nn.Module) -> bytes:
    state = module.state_dict()
    if any(map(nn.parameter.is_lazy, state.values())):
        return b""
    return safetensors.torch.save(
        {name: one.to(dtype) if one.is_floating_point() else one for name, one in state.items()}
    )


def _load(module: nn.Module, data: bytes, device: torch.device) -> nn.Module:
    if data:
        module.load_state_dict(safetensors.torch.load(data))
    return module.to(device)
