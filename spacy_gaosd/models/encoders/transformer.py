"""A Hugging Face encoder that reads texts of any length."""

from functools import cached_property
from typing import Any

import torch
from spacy_transformers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from tokenizers import Tokenizer
from torch import nn

from ...backends.arrays import NO_WEIGHTS
from ...backends.subwords import split_into_subwords
from ...backends.windows import WindowReader
from ...core.errors import InputError, loading, require_range
from ...core.pieces import Pieces
from ...core.ragged import RaggedText
from ..pretrained import pinning_spacy_transformers
from .base import Encoded
from .windowed import WindowedTransformer


class TransformerEncoder(TransformerModel, WindowedTransformer):
    """A Hugging Face encoder, which spacy-transformers loads and saves.

    The forward pass is our own, as that of spacy-transformers truncates long texts.
    """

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
        WindowedTransformer.__init__(self, freeze_embeddings, frozen_layers)
        self.mixed_precision, self._question = mixed_precision, question

    @property
    def module(self) -> nn.Module:
        return self.transformer

    def load_pretrained(self) -> None:
        if self.attrs["has_transformer"]:
            return
        name, self._is_in_training = self.attrs["name"], True
        with loading(f"encoder {name!r}"), pinning_spacy_transformers():
            self.initialize()
        if not self.tokenizer.is_fast:
            raise InputError(f"The encoder {name!r} has no fast tokenizer, which offsets need.")
        self.transformer.float()
        self.transformer.config.dtype = torch.float32
        # Both are saved with the weights, and may be a local path.
        self.attrs["name"] = self.transformer.config._name_or_path = ""

    @property
    def subwords(self) -> Tokenizer:
        if self.tokenizer is None:
            raise ValueError(NO_WEIGHTS)
        return self.tokenizer.backend_tokenizer

    def split(self, joined: RaggedText) -> Pieces:
        return split_into_subwords(joined, self.subwords)

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        return self.encode_windows(pieces, is_train=is_train)

    @cached_property
    def reader(self) -> WindowReader:
        """The window settings, with the control tokens and any question found by a test input."""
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
