"""Running a Hugging Face encoder over the windows of texts of any length."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ...backends.base import Cached
from ...core.errors import require_range
from ...core.pieces import Pieces
from ..devices import attention_for_training, autocast, has_bfloat16
from .base import Encoded

# Above this many pieces (a few gigabytes), activations are recomputed instead of kept.
_MOST_HELD_ON_A_CPU = 16_384


class WindowedTransformer:
    """A mixin that runs a transformer over overlapping windows, and joins their features."""

    transformer: Any
    reader: Any
    mixed_precision: bool

    def __init__(self, freeze_embeddings: bool = True, frozen_layers: int = 0) -> None:
        self._freeze_embeddings, self._frozen_layers = freeze_embeddings, frozen_layers
        # Weights in training change too often to be worth a bfloat16 copy.
        self._is_in_training = False
        self._in_bfloat16 = Cached[nn.Module]()

    def encode_windows(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        self._is_in_training |= is_train
        self._prepare(is_train=is_train)
        device = self.transformer.device
        run: Callable[[Tensor, Tensor], Any] = self._run
        most = _MOST_HELD_ON_A_CPU if device.type == "cpu" else 2 * self.reader.batch_pieces
        is_long = len(pieces.ids) > most
        # A training step has too few sentences to batch by length, so they are packed into rows.
        packs = is_train and not is_long and bool(pieces.sentences)
        packs = packs and self.transformer.config.model_type == "bert"
        batches, places, firsts = self.reader.plan(pieces, packed=packs)
        if packs:
            run = self._run_packed
        elif is_train and is_long:
            # A very long post would hold every window's activations until its backward pass.
            run = partial(checkpoint, run, use_reentrant=False)
        # `checkpoint` repeats the dropout only on the devices that its inputs are on.
        inputs = ([torch.as_tensor(one, device=device) for one in batch] for batch in batches)
        flat = torch.cat([run(ids, mask).flatten(0, 1) for ids, mask in inputs])
        features = flat.index_select(0, torch.as_tensor(places, device=device))
        return Encoded(features.float(), flat[firsts].float())

    def _run(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Map ids and their mask, of shape (rows, length), to features (rows, length, width)."""
        transformer = self.transformer
        if self.mixed_precision and not self._is_in_training and ids.is_cpu and has_bfloat16("cpu"):
            # Autocast would convert the weights at each call.
            fast = self._in_bfloat16.get(transformer, lambda: copy.deepcopy(transformer).bfloat16())
            return fast(input_ids=ids, attention_mask=mask).last_hidden_state
        with autocast(ids.device, enabled=self.mixed_precision):
            return transformer(input_ids=ids, attention_mask=mask).last_hidden_state

    def _run_packed(self, ids: Tensor, numbers: Tensor) -> Tensor:
        """Run packed rows. Each window attends only to itself, with BERT's positions from 0."""
        is_same = numbers[:, :, None] == numbers[:, None, :]
        mask = torch.where(is_same, 0.0, -1e4)[:, None]
        with autocast(ids.device, enabled=self.mixed_precision):
            if torch.is_autocast_enabled(ids.device.type):
                mask = mask.bfloat16()
            return self.transformer(
                input_ids=ids, attention_mask=mask, position_ids=is_same.tril(-1).sum(-1)
            ).last_hidden_state

    def _prepare(self, *, is_train: bool) -> None:
        transformer: Any = self.transformer
        transformer.get_input_embeddings().requires_grad_(not self._freeze_embeddings)
        if self._frozen_layers:
            _freeze_lowest(transformer, self._frozen_layers)
        if transformer.training != is_train:
            transformer.train(is_train)
        faster = attention_for_training(transformer.device, mixed_precision=self.mixed_precision)
        if faster and self._is_in_training:
            usual = transformer.get_correct_attn_implementation(None)
            transformer.set_attn_implementation(faster if is_train else usual)


def _freeze_lowest(transformer: Any, count: int) -> None:
    """Freeze the embeddings and the lowest `count` layers, so they need no backward pass."""
    layers = next(part for part in transformer.modules() if isinstance(part, nn.ModuleList))
    require_range("frozen_layers", count, 0, len(layers) - 1)
    for part in [transformer.embeddings, *layers[:count]]:
        part.requires_grad_(False)
