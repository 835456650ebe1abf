"""A Hugging Face encoder that reads texts of any length."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch
from spacy.util import registry
from spacy_transformers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from ..batching import batch_by_length, pad
from ..errors import InputError, first_line, require_range
from ..runtime import attention_for_training, autocast
from .pieces import Pieces, split_into_pieces
from .windows import plan_windows


class Encoded(NamedTuple):
    features: Tensor  # (pieces, width)
    summary: Tensor  # (width,): the first window's first position, which is [CLS] in BERT


@registry.architectures("spacy-gaosd.TransformerEncoder.v1")
def build_transformer_encoder(
    name: str,
    window: int = 256,
    overlap: int = 32,
    batch_pieces: int = 1024,
    mixed_precision: bool = True,
    freeze_embeddings: bool = True,
    transformer_config: dict[str, Any] | None = None,
) -> "TransformerEncoder":
    require_range("window", window, 8)
    require_range("overlap", overlap, 0, window // 2)
    require_range("batch_pieces", batch_pieces, 1)
    return TransformerEncoder(
        name,
        window=window,
        overlap=overlap,
        batch_pieces=batch_pieces,
        mixed_precision=mixed_precision,
        freeze_embeddings=freeze_embeddings,
        transformer_config=dict(transformer_config or {}),
    )


class TransformerEncoder(TransformerModel):
    """spacy-transformers loads and saves the model. Its forward pass truncates, so we have ours."""

    def __init__(
        self,
        name: str,
        *,
        window: int,
        overlap: int,
        batch_pieces: int,
        mixed_precision: bool,
        freeze_embeddings: bool,
        transformer_config: dict[str, Any],
    ) -> None:
        super().__init__(name, get_doc_spans, {}, transformer_config, False, {})
        self._window = window
        self._overlap = overlap
        self._batch_pieces = batch_pieces
        self._mixed_precision = mixed_precision
        self._freeze_embeddings = freeze_embeddings
        self._home_process = os.getpid()

    def load_pretrained(self) -> None:
        if self.attrs["has_transformer"]:
            return
        name = self.attrs["name"]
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

    def split(self, texts: Sequence[str]) -> list[Pieces]:
        if self.tokenizer is None:
            raise ValueError("The tagger has no weights. Call nlp.initialize() or load a pipeline.")
        tokenizer = self.tokenizer.backend_tokenizer
        # Some tokenizer files switch these on.
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A typed "[SEP]" is text, not a control token.
        tokenizer.encode_special_tokens = True
        return [split_into_pieces(text, tokenizer) for text in texts]

    def encode(self, posts: Sequence[Pieces], *, is_train: bool) -> Iterator[tuple[int, Encoded]]:
        """Yield each post's index and features, shortest first, a batch's worth at a time."""
        self._prepare(is_train=is_train)
        for group in batch_by_length(self.lengths(posts), self._batch_pieces):
            encoded = self._encode_group([posts[index] for index in group], is_train=is_train)
            yield from zip(group, encoded, strict=True)

    def lengths(self, posts: Sequence[Pieces]) -> list[int]:
        """What each post counts for in a batch."""
        return [len(post.ids) + sum(map(len, self._frame)) for post in posts]

    def _encode_group(self, posts: Sequence[Pieces], *, is_train: bool) -> list[Encoded]:
        before, after = self._frame
        size = self._longest_input - len(before) - len(after)
        overlap = min(self._overlap, size // 2)
        windows = [
            (owner, window)
            for owner, post in enumerate(posts)
            for window in plan_windows(len(post.ids), size=size, overlap=overlap)
        ]
        rows = [before + posts[owner].ids[start:end] + after for owner, (start, end, *_) in windows]
        outputs = self._run_rows(rows, is_train=is_train)

        kept: dict[int, list[Tensor]] = defaultdict(list)
        summaries: dict[int, Tensor] = {}
        for (owner, window), output in zip(windows, outputs, strict=True):
            shift = len(before) - window.start
            kept[owner].append(output[window.keep_start + shift : window.keep_end + shift])
            summaries.setdefault(owner, output[0].detach().clone())
        return [Encoded(torch.cat(kept[owner]), summaries[owner]) for owner in range(len(posts))]

    def _run_rows(self, rows: Sequence[list[int]], *, is_train: bool) -> list[Tensor]:
        pad_id = self.tokenizer.pad_token_id or 0
        batches = batch_by_length([len(row) for row in rows], self._batch_pieces)
        # A very long post would otherwise hold every window's activations until its backward pass.
        recompute = is_train and len(batches) > 2
        outputs: dict[int, Tensor] = {}
        for batch in batches:
            inputs = pad([rows[i] or [pad_id] for i in batch], pad_id, self.transformer.device)
            if recompute:
                hidden = checkpoint(self._run, *inputs, use_reentrant=False)
            else:
                hidden = self._run(*inputs)
            outputs.update(zip(batch, hidden.unbind(), strict=True))
        return [outputs[index] for index in range(len(rows))]

    def _run(self, ids: Tensor, mask: Tensor) -> Tensor:
        with autocast(ids.device, enabled=self._mixed_precision):
            output = self.transformer(input_ids=ids, attention_mask=mask.long())
        return output.last_hidden_state.float()

    def _prepare(self, *, is_train: bool) -> None:
        if os.getpid() != self._home_process:
            # We are a worker. Torch's thread pool does not survive a fork, and would hang.
            torch.set_num_threads(1)
        transformer: Any = self.transformer
        transformer.get_input_embeddings().requires_grad_(not self._freeze_embeddings)
        if transformer.training != is_train:
            transformer.train(is_train)
        faster = attention_for_training(transformer.device, mixed_precision=self._mixed_precision)
        if faster:
            usual = self._usual_attention
            transformer.set_attn_implementation(faster if is_train else usual)

    @cached_property
    def _usual_attention(self) -> str:
        return self.transformer.config._attn_implementation

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The control tokens that go before and after each window."""
        probe = self.tokenizer("a")
        own = [index for index, owner in enumerate(probe.sequence_ids()) if owner is not None]
        return probe["input_ids"][: own[0]], probe["input_ids"][own[-1] + 1 :]

    @cached_property
    def _longest_input(self) -> int:
        # RoBERTa's first two positions are reserved.
        positions = getattr(self.transformer.config, "max_position_embeddings", self._window + 2)
        return min(self._window, self.tokenizer.model_max_length, positions - 2)
