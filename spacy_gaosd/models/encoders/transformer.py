"""A Hugging Face encoder that reads texts of any length."""

import copy
from functools import cached_property, partial
from typing import Any

import torch
from spacy_transformers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ...backends.arrays import NO_WEIGHTS
from ...backends.base import Cached
from ...backends.subwords import split_into_subwords
from ...backends.windows import WindowReader
from ...core.errors import InputError, loading, require_range
from ...core.pieces import Pieces
from ...core.ragged import RaggedText
from ..devices import attention_for_training, autocast, has_bfloat16
from .base import Encoded

# Pieces whose activations are worth keeping: a few gigabytes, against a second forward pass.
_MOST_HELD_ON_A_CPU = 16_384


class TransformerEncoder(TransformerModel):
    """spacy-transformers loads and saves the model. Its forward pass truncates, so we have ours."""

    fine_tuning_rate = 0.00004

    def __init__(
        self,
        name: str,
        window: int = 256,
        overlap: int = 32,
        batch_pieces: int = 1024,
        mixed_precision: bool = False,
        freeze_embeddings: bool = True,
        transformer_config: dict[str, Any] | None = None,
        frozen_layers: int = 0,
        question: str = "",
    ) -> None:
        require_range("window", window, 8)
        require_range("overlap", overlap, 0, window // 2)
        require_range("batch_pieces", batch_pieces, 1)
        require_range("frozen_layers", frozen_layers, 0)
        super().__init__(name, get_doc_spans, {}, dict(transformer_config or {}), False, {})
        self._window, self._overlap, self._batch_pieces = window, overlap, batch_pieces
        self._freeze_embeddings, self._frozen_layers = freeze_embeddings, frozen_layers
        self.mixed_precision, self._question = mixed_precision, question
        # Weights that are in training change too often to be worth a copy.
        self._is_in_training = False
        self._in_bfloat16 = Cached[nn.Module]()

    @property
    def module(self) -> nn.Module:
        return self.transformer

    def load_pretrained(self) -> None:
        if self.attrs["has_transformer"]:
            return
        name, self._is_in_training = self.attrs["name"], True
        with loading(f"encoder {name!r}"):
            self.initialize()
        if not self.tokenizer.is_fast:
            raise InputError(f"The encoder {name!r} has no fast tokenizer, which offsets need.")
        self.transformer.float()
        self.transformer.config.dtype = torch.float32
        # Both are saved with the weights, and may be a local path.
        self.attrs["name"] = self.transformer.config._name_or_path = ""

    def split(self, joined: RaggedText) -> Pieces:
        if self.tokenizer is None:
            raise ValueError(NO_WEIGHTS)
        return split_into_subwords(joined, self.tokenizer.backend_tokenizer)

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        self._is_in_training |= is_train
        self._prepare(is_train=is_train)
        device, run = self.transformer.device, self._run
        batches, places, firsts = self.reader.plan(pieces)
        most = _MOST_HELD_ON_A_CPU if device.type == "cpu" else 2 * self._batch_pieces
        if is_train and len(places) > most:
            # A very long post would hold every window's activations until its backward pass.
            run = partial(checkpoint, run, use_reentrant=False)
        # `checkpoint` repeats the dropout only on the devices that its inputs are on.
        inputs = ([torch.as_tensor(one, device=device) for one in batch] for batch in batches)
        flat = torch.cat([run(ids, mask).flatten(0, 1) for ids, mask in inputs])
        features = flat.index_select(0, torch.as_tensor(places, device=device))
        return Encoded(features.float(), flat[firsts].float())

    def _run(self, ids: Tensor, mask: Tensor) -> Tensor:
        """From ids and their mask, of shape (rows, length), to features (rows, length, width)."""
        transformer = self.transformer
        if self.mixed_precision and not self._is_in_training and ids.is_cpu and has_bfloat16("cpu"):
            # Autocast would convert the weights at each call.
            fast = self._in_bfloat16.get(transformer, lambda: copy.deepcopy(transformer).bfloat16())
            return fast(input_ids=ids, attention_mask=mask).last_hidden_state
        with autocast(ids.device, enabled=self.mixed_precision):
            return transformer(input_ids=ids, attention_mask=mask).last_hidden_state

    @cached_property
    def reader(self) -> WindowReader:
        parts = [self._question, "a"] if self._question else ["a"]
        probe = self.tokenizer(*parts)
        own = [index for index, owner in enumerate(probe.sequence_ids()) if owner == len(parts) - 1]
        # RoBERTa's first two positions are reserved.
        positions = getattr(self.transformer.config, "max_position_embeddings", self._window + 2)
        longest = min(self._window, self.tokenizer.model_max_length, positions - 2)
        if self._question and 2 * own[0] > longest:
            raise InputError(f"The question takes more than half of a window of {longest} pieces.")
        return WindowReader(
            before=probe["input_ids"][: own[0]],
            after=probe["input_ids"][own[-1] + 1 :],
            pad_id=self.tokenizer.pad_token_id or 0,
            longest_input=longest,
            overlap=self._overlap,
            batch_pieces=self._batch_pieces,
        )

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
    """With nothing to learn below them, these layers need no backward pass."""
    layers = next(part for part in transformer.modules() if isinstance(part, nn.ModuleList))
    require_range("frozen_layers", count, 0, len(layers) - 1)
    for part in [transformer.embeddings, *layers[:count]]:
        part.requires_grad_(False)
