"""A transformer whose features are the attention that each piece gets."""

from typing import Any

import torch
from torch import Tensor

from ...core.pieces import Pieces
from ...models.encoders.base import Encoded
from ...models.encoders.transformer import TransformerEncoder


class AttentionEncoder(TransformerEncoder):
    """An encoder with a feature for each attention head in each layer. Summaries are as usual."""

    def encode(self, pieces: Pieces, *, is_train: bool) -> Encoded:
        transformer: Any = self.transformer
        # The fused kernels cannot return the attention weights.
        transformer.set_attn_implementation("eager")
        features, summaries = super().encode(pieces, is_train=is_train)
        width = transformer.config.hidden_size
        return Encoded(features[:, width:], summaries[:, :width])

    def _run(self, ids: Tensor, mask: Tensor) -> Tensor:
        output = self.transformer(input_ids=ids, attention_mask=mask, output_attentions=True)
        # Summed over the pieces that attend, so an even share is 1 in a text of any length.
        received = torch.einsum("rhqk,rq->rkh", torch.cat(output.attentions, 1), mask.float())
        return torch.cat([output.last_hidden_state, received.log1p()], 2)
