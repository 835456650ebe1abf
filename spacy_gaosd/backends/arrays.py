"""Weights as NumPy arrays, saved in the same format as the torch models', and basic layers."""

from typing import Any, Self, cast

import numpy as np
import safetensors.numpy
import srsly
from numpy.typing import NDArray
from thinc.api import NumpyOps, Shim

from ..core.ragged import Cuts

Floats = NDArray[np.float32]
NO_WEIGHTS = "The tagger has no weights. Call nlp.initialize() or load a pipeline."


class Arrays(Shim):
    """Named weights in a thinc shim, with the same saved bytes as `models.saving.make_shim`."""

    def __init__(self, dtype: type = np.float32) -> None:
        super().__init__(None)
        self._saved_dtype = dtype
        self.by_name: dict[str, Floats] = {}

    def __getitem__(self, name: str) -> Floats:
        if not self.by_name:
            raise ValueError(NO_WEIGHTS)
        return self.by_name[name]

    def linear(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self[f"{name}.weight"].T + self[f"{name}.bias"]

    def to_bytes(self) -> bytes:
        saved: dict = {name: one.astype(self._saved_dtype) for name, one in self.by_name.items()}
        state = safetensors.numpy.save(saved) if saved else b""
        return srsly.msgpack_dumps({"config": {}, "state": state})

    def from_bytes(self, data: bytes) -> Self:
        state = srsly.msgpack_loads(data)["state"]
        saved = safetensors.numpy.load(state) if state else {}
        self.by_name = {name: one.astype(np.float32) for name, one in saved.items()}
        return self


def highest_of_rows(rows: Floats, cuts: Cuts) -> Floats:
    """Return the column maxima of each `rows[cuts[i]:cuts[i + 1]]`, or zeros if that is empty."""
    highest, sizes = np.zeros((len(cuts) - 1, rows.shape[1]), rows.dtype), np.diff(cuts)
    # Taking all groups of one size together is several times as fast as `reduceat` over rows.
    for size in np.unique(sizes[sizes > 0]):
        own = np.flatnonzero(sizes == size)
        highest[own] = rows[cuts[own] + np.arange(size)[:, None]].max(0)
    return highest


def mean_of_rows(rows: Floats, cuts: Cuts) -> Floats:
    """Return the mean of each `rows[cuts[i]:cuts[i + 1]]`, or zeros if that is empty."""
    if not len(rows):
        return np.zeros((len(cuts) - 1, rows.shape[1]), np.float32)
    return NumpyOps().reduce_mean(cast(Any, rows), cast(Any, np.diff(cuts).astype(np.int32)))
