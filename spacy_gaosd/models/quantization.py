"""Converting a transformer's weights to int8, and back."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

# Without VNNI, an x86 CPU sums products in 16 bits, which full-range weights overflow.
_LEVELS = {nn.Linear: 63, nn.Embedding: 127}
_TINY = 1e-12

Saved = Mapping[str, NDArray]


def quantize(module: nn.Module, earlier: Saved | None = None) -> dict[str, NDArray]:
    """Return the module's state with linear and embedding weights in int8, and a `step` per row.

    A weight is its int8 value times its row's step. If the module was loaded from `earlier`,
    rounding is random: fine-tuning moves most weights by under half a step, which rounding to the
    nearest would undo.
    """
    saved = {name: one.detach().cpu().numpy() for name, one in module.state_dict().items()}
    rng = np.random.default_rng(0)
    for name, layer in module.named_modules():
        if levels := _LEVELS.get(type(layer)):
            weight = saved[f"{name}.weight"]
            step = np.abs(weight).max(1).clip(_TINY) / levels
            if earlier:
                # A row keeps its old step unless its largest weight is over a step out of range.
                old = earlier[f"{name}.step"]
                step = np.where(step * levels > old * (levels + 1), step, old)
            # The noise is under half a step, so that a weight that has not moved keeps its value.
            noise = 0.998 * (rng.random(weight.shape, np.float32) - 0.5) if earlier else 0
            counts = (weight / step[:, None] + noise).round().clip(-levels, levels).astype(np.int8)
            saved[f"{name}.weight"] = np.ascontiguousarray(_as_run(layer, counts))
            saved[f"{name}.step"] = step
    return saved


def load_quantized(module: nn.Module, saved: Saved) -> None:
    """Load the output of `quantize` into the module, as floats."""
    state = {name: one for name, one in saved.items() if not name.endswith(".step")}
    for name, layer in module.named_modules():
        if type(layer) in _LEVELS:
            counts = _as_run(layer, saved[f"{name}.weight"])
            state[f"{name}.weight"] = counts * saved[f"{name}.step"][:, None]
    module.load_state_dict({name: torch.tensor(one) for name, one in state.items()})


def _as_run(layer: nn.Module, counts: NDArray) -> NDArray:
    """Convert weights between torch's layout and ONNX Runtime's, in either direction."""
    return counts.T if isinstance(layer, nn.Linear) else counts
