"""A transformer whose features are the attention that each piece gets."""

from typing import Any

import torch
from spacy.util import registry
from torch import Tensor

from ..pieces import Pieces
from .base import Encoded
from .transformer import TransformerEncoder


@registry.architectures("spacy-gaosd.AttentionEncoder.v1")
def build_attention_encoder(name: str) -> TransformerEncoder:
    return AttentionEncoder(
        name,
        window=256,
        overlap=32,
        batch_pieces=1024,
        mixed_precision=False,
        freeze_embeddings=True,
        frozen_layers=0,
        transformer_config={},
    )


class AttentionEncoder(TransformerEncoder):
    """One feature for each head of each layer. The summaries are the usual ones."""

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        self._prepare(is_train=is_train)
        transformer: Any = self.transformer
        # The fused kernels never hold the weights.
        transformer.set_attn_implementation("eager")
        features, summaries = self.reader.encode(pieces, self._attend, is_train=is_train)
        width = transformer.config.hidden_size
        return Encoded(features[:, width:], summaries[:, :width])

    def _attend(self, ids: Tensor, mask: Tensor) -> Tensor:
        ids, mask = (one.to(self.transformer.device).long() for one in (ids, mask))
        output = self.transformer(input_ids=ids, attention_mask=mask, output_attentions=True)
        # Summed over the pieces that attend, so an even share is 1 in a text of any length.
        received = torch.einsum("rhqk,rq->rkh", torch.cat(output.attentions, 1), mask.float())
        return torch.cat([output.last_hidden_state, received.log1p()], 2)
