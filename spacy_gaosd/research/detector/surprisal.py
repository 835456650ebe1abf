"""A frozen GPT-2 whose features say how well it predicted each piece."""

from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig

from ...backends.windows import WindowReader
from ...core.ragged import RaggedText
from ...models.encoders.base import pool_texts
from ...models.encoders.transformer import TransformerEncoder
from ...models.pretrained import from_pretrained

_WINDOW = 256


class SurprisalEncoder(TransformerEncoder):
    """An encoder that describes each piece by how much it surprises GPT-2.

    The features are the surprisal, its mean and variance under the model, and the log of the
    piece's rank. Each window starts with the end-of-text token.
    """

    def __init__(self, name: str) -> None:
        # One window a batch, as each piece has a logit for the whole vocabulary.
        super().__init__(
            name, _WINDOW, batch_pieces=_WINDOW, transformer_config={"use_cache": False}
        )
        # spacy-transformers pads a trial batch, and GPT-2 has nothing to pad with.
        self._init_tokenizer_config["pad_token"] = "<|endoftext|>"

    def initialize(self, X: object = None, Y: object = None) -> Self:
        if from_pretrained(AutoConfig, self.attrs["name"]).model_type != "gpt2":
            raise ValueError("language_model must be a GPT-2.")
        super().initialize()
        return self

    @cached_property
    def reader(self) -> WindowReader:
        return super().reader._replace(before=[self.tokenizer.eos_token_id], after=[])

    @torch.no_grad()
    def describe(self, joined: RaggedText) -> Tensor:
        """Return four features for each text, each of about unit size.

        The last is Fast-DetectGPT's score (Bao et al. 2024): by how many standard deviations the
        text surprises the model less than its own samples would.
        """
        pieces = self.split(joined)
        means = pool_texts(self.encode(pieces, is_train=False).features, pieces.cuts)
        surprisal, entropy, variance, log_rank = means.unbind(1)
        lengths = means.new_tensor(pieces.cuts).diff()
        score = (entropy - surprisal) * (lengths / variance.clamp(min=0.01)).sqrt()
        return torch.stack([surprisal - 4, entropy - 4, log_rank - 2, score], 1)

    def _run(self, ids: Tensor, mask: Tensor) -> Tensor:
        gpt2: Any = self.transformer
        log_chances = (super()._run(ids, mask)[:, :-1] @ gpt2.wte.weight.T).log_softmax(2)
        own = log_chances.gather(2, ids[:, 1:, None])
        weighted = log_chances.exp() * log_chances
        entropy = -weighted.sum(2)
        variance = (weighted * log_chances).sum(2) - entropy.square()
        rank = (log_chances >= own).sum(2)
        features = torch.stack([-own[:, :, 0], entropy, variance, rank.log()], 2)
        return functional.pad(features, (0, 0, 1, 0))
