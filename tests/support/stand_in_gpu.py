"""A device that computes on the CPU, and refuses what a GPU would: mixed devices, and NumPy.

Registering it cannot be undone, so only a process of its own imports this.
"""

import torch
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

_setup_privateuseone_for_python_backend("standin")
DEVICE = torch.device("standin:0")
aten = torch.ops.aten
# As on a GPU, these take CPU tensors too: to copy, or as indices.
MAY_MIX = {aten.copy_, aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
# The name of each operator that has run on it.
used = set()


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, dtype=held.dtype, device=DEVICE, **layout
        )
        tensor.held = held
        return tensor

    def numpy(self, **_):
        raise TypeError("A tensor on the device cannot become an array. Call .cpu() first.")

    def tolist(self):
        return self.held.tolist()

    # For safetensors, which looks for tensors that share their memory.
    def untyped_storage(self):
        return self.held.untyped_storage()

    def data_ptr(self):
        return self.held.data_ptr()

    def __reduce_ex__(self, protocol):
        return self.held.clone().__reduce_ex__(protocol)

    def __deepcopy__(self, memo):
        copy = OnDevice(self.held.clone())
        is_weight = isinstance(self, torch.nn.Parameter)
        return torch.nn.Parameter(copy, self.requires_grad) if is_weight else copy

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return run(operator, *args, **kwargs or {})


def run(operator, *args, **kwargs):
    used.add(operator.__name__)
    tensors = [one for one in tree_leaves([args, kwargs]) if isinstance(one, torch.Tensor)]
    is_mixed = any(one.dim() and not isinstance(one, OnDevice) for one in tensors)
    is_index = operator.overloadpacket in MAY_MIX and isinstance(args[0], OnDevice)
    if is_mixed and not (is_index or operator is aten.copy_.default):
        raise RuntimeError(f"{operator} was given tensors on two devices.")

    given = {id(getattr(one, "held", one)): one for one in tensors}
    stays = kwargs.get("device", DEVICE) != torch.device("cpu")
    args, kwargs = tree_map(lambda one: getattr(one, "held", one), [args, kwargs])
    found = operator(*args, **kwargs | ({"device": "cpu"} if "device" in kwargs else {}))

    def place(one):
        if not isinstance(one, torch.Tensor):
            return one
        return given[id(one)] if id(one) in given else OnDevice(one) if stays else one

    return tree_map(place, found)


def copy_from(source, target, non_blocking=False):
    getattr(target, "held", target).copy_(getattr(source, "held", source))
    return target


kernels = torch.library.Library("aten", "IMPL")
kernels.impl("_copy_from", copy_from, "PrivateUse1")
for factory in [
    *[aten.empty.memory_format, aten.empty_strided.default],
    *[aten.arange.default, aten.arange.start, aten.arange.start_step],
]:
    kernels.impl(factory, lambda *a, factory=factory, **k: run(factory, *a, **k), "PrivateUse1")
