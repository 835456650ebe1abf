"""Exporting a Hugging Face encoder as an int8 ONNX graph, whose weights are stored apart."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from .quantization import Saved

_MIDDLE = 128


class _Int8Linear(nn.Module):
    """An int8 linear layer. Each piece has its own scale, so no text affects another's score."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.bias, self._width = layer.bias, layer.out_features
        self.weight, self.step = nn.Buffer(torch.zeros(0)), nn.Buffer(torch.zeros(0))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        step = torch.maximum(rows.amax(1), -rows.amin(1)).clamp(min=1e-6) / (_MIDDLE - 1)
        middle = torch.tensor(_MIDDLE, dtype=torch.uint8)
        counts = symbolic(
            "QuantizeLinear",
            (rows, step, middle.expand(rows.shape[0])),
            {"axis": 0},
            dtype=torch.uint8,
            shape=rows.shape,
        )
        products = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (counts, self.weight, torch.tensor(1.0), self.step, middle),
            dtype=torch.float32,
            shape=(rows.shape[0], self._width),
            version=1,
        )
        outputs = (products * step[:, None]).unflatten(0, inputs.shape[:-1])
        return outputs if self.bias is None else outputs + self.bias


class _Int8Embedding(nn.Module):
    def __init__(self, layer: nn.Embedding) -> None:
        super().__init__()
        self.weight, self.step = nn.Buffer(torch.zeros(0)), nn.Buffer(torch.zeros(0))

    def forward(self, ids: Tensor) -> Tensor:
        counts, steps = (
            nn.functional.embedding(ids, one) for one in (self.weight, self.step[:, None])
        )
        return counts.float() * steps


class _Features(nn.Module):
    """The encoder with weights as inputs, as the exporter folds, merges and renames constants."""

    def __init__(self, transformer: Any, names: list[str]) -> None:
        super().__init__()
        own = copy.deepcopy(transformer).cpu().eval()
        own.set_attn_implementation("eager")
        twins = {nn.Linear: _Int8Linear, nn.Embedding: _Int8Embedding}
        for name, layer in list(own.named_modules()):
            if type(layer) in twins:
                own.set_submodule(name, twins[type(layer)](layer))
        self.transformer, self._names = own, names

    def forward(self, ids: Tensor, mask: Tensor, weights: list[Tensor]) -> Tensor:
        named = dict(zip(self._names, weights, strict=True))
        inputs = {"input_ids": ids, "attention_mask": mask}
        return torch.func.functional_call(self.transformer, named, (), inputs).last_hidden_state


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the exporter's warnings about its own deprecations and about unused operators."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            yield
    finally:
        logging.disable(before)


@_quietly()
def export_int8(transformer: Any, weights: Saved) -> tuple[bytes, list[str]]:
    """Return a graph from `ids` and `mask` to features, and the names of the weights it needs."""
    ids, mask = torch.full((2, 5), 7), torch.ones((2, 5), dtype=torch.long)
    sizes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    program: Any = torch.onnx.export(
        _Features(transformer, list(weights)).eval(),
        (ids, mask, [torch.tensor(one) for one in weights.values()]),
        input_names=["ids", "mask", *weights],
        dynamic_shapes=[sizes, sizes, [None] * len(weights)],
        verbose=False,
    )
    model = program.model_proto
    graph = model.graph
    # These hold stack traces, with local paths.
    for part in [graph, *graph.node, *graph.input, *graph.output, *graph.initializer]:
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    used = {name for node in graph.node for name in node.input}
    for given in graph.input[2:]:
        if given.name in used:
            graph.initializer.add(
                name=given.name,
                data_type=given.type.tensor_type.elem_type,
                dims=weights[given.name].shape,
                data_location=onnx.TensorProto.EXTERNAL,
                external_data=[onnx.StringStringEntryProto(key="location", value="weights")],
            )
    del graph.input[2:]
    return model.SerializeToString(), [name for name in weights if name in used]
