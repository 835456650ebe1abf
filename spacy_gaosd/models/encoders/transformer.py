"""A Hugging Face encoder that reads texts of any length."""

from functools import cached_property
from typing import Any

import torch
from spacy.util import registry
from spacy_transformers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from torch import Tensor, nn

from ...errors import InputError, first_line, require_range
from ...joined import Joined
from ...runtime import attention_for_training, autocast, has_bfloat16
from ..pieces import Pieces
from .base import Encoded
from .derived import Derived
from .inference import can_pack, copy_for_inference
from .subwords import split_into_subwords
from .windows import WindowReader


@registry.architectures("spacy-gaosd.TransformerEncoder.v1")
def build_transformer_encoder(
    name: str,
    window: int = 256,
    overlap: int = 32,
    batch_pieces: int = 1024,
    mixed_precision: bool = True,
    freeze_embeddings: bool = True,
    transformer_config: dict[str, Any] | None = None,
    frozen_layers: int = 0,
    question: str = "",
) -> "TransformerEncoder":
    require_range("window", window, 8)
    require_range("overlap", overlap, 0, window // 2)
    require_range("batch_pieces", batch_pieces, 1)
    require_range("frozen_layers", frozen_layers, 0)
    return TransformerEncoder(
        name,
        window=window,
        overlap=overlap,
        batch_pieces=batch_pieces,
        mixed_precision=mixed_precision,
        freeze_embeddings=freeze_embeddings,
        frozen_layers=frozen_layers,
        transformer_config=dict(transformer_config or {}),
        question=question,
    )


class TransformerEncoder(TransformerModel):
    """spacy-transformers loads and saves the model. Its forward pass truncates, so we have ours."""

    fine_tuning_rate = 0.00004

    def __init__(
        self,
        name: str,
        *,
        window: int,
        overlap: int,
        batch_pieces: int,
        mixed_precision: bool,
        freeze_embeddings: bool,
        frozen_layers: int,
        transformer_config: dict[str, Any],
        question: str = "",
    ) -> None:
        super().__init__(name, get_doc_spans, {}, transformer_config, False, {})
        self._window = window
        self._overlap = overlap
        self._batch_pieces = batch_pieces
        self.mixed_precision = mixed_precision
        self._freeze_embeddings = freeze_embeddings
        self._frozen_layers = frozen_layers
        self._question = question
        # Weights that are in training change too often to be worth a copy.
        self._is_in_training = False
        self._fast_copy = Derived[nn.Module]()

    @property
    def module(self) -> nn.Module:
        return self.transformer

    def load_pretrained(self) -> None:
        if self.attrs["has_transformer"]:
            return
        name, self._is_in_training = self.attrs["name"], True
        try:
            self.initialize()
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load the encoder {name!r}: {first_line(error)}") from error
        if not self.tokenizer.is_fast:
            raise InputError(f"The encoder {name!r} has no fast tokenizer, which offsets need.")
        self.transformer.float()
        self.transformer.config.dtype = torch.float32
        # Both are saved with the weights, and may be a local path.
        self.attrs["name"] = self.transformer.config._name_or_path = ""

    def split(self, joined: Joined) -> Pieces:
        if self.tokenizer is None:
            raise ValueError("The tagger has no weights. Call nlp.initialize() or load a pipeline.")
        return split_into_subwords(joined, self.tokenizer.backend_tokenizer)

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        self._is_in_training |= is_train
        if not self._is_in_training and can_pack(self.transformer.device):
            return self.reader.encode(pieces, self._run_fast, is_train=False)
        self._prepare(is_train=is_train)
        return self.reader.encode(pieces, self._run, is_train=is_train)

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

    def _run(self, ids: Tensor, mask: Tensor) -> Tensor:
        device = self.transformer.device
        with autocast(device, enabled=self.mixed_precision):
            output = self.transformer(
                input_ids=ids.to(device), attention_mask=mask.to(device).long()
            )
        return output.last_hidden_state

    def _run_fast(self, ids: Tensor, mask: Tensor) -> Tensor:
        dtype = torch.bfloat16 if self.mixed_precision and has_bfloat16("cpu") else torch.float32
        fast = self._fast_copy.get(
            self.transformer, lambda: copy_for_inference(self.transformer, dtype)
        )
        return fast(input_ids=ids, attention_mask=mask.long()).last_hidden_state

    def _prepare(self, *, is_train: bool) -> None:
        transformer: Any = self.transformer
        transformer.get_input_embeddings().requires_grad_(not self._freeze_embeddings)
        if self._frozen_layers:
            _freeze_lowest(transformer, self._frozen_layers)
        if transformer.training != is_train:
            transformer.train(is_train)
        faster = attention_for_training(transformer.device, mixed_precision=self.mixed_precision)
        if faster:
            usual = self._usual_attention
            transformer.set_attn_implementation(faster if is_train else usual)

    @cached_property
    def _usual_attention(self) -> str:
        return self.transformer.config._attn_implementation


def _freeze_lowest(transformer: Any, count: int) -> None:
    """With nothing to learn below them, these layers need no backward pass."""
    layers = next(part for part in transformer.modules() if isinstance(part, nn.ModuleList))
    require_range("frozen_layers", count, 0, len(layers) - 1)
    for part in [transformer.embeddings, *layers[:count]]:
        part.requires_grad_(False)
