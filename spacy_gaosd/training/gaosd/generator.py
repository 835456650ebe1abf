"""GPT-2 with span markers, over a chosen part of its vocabulary, and drawing posts from it."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoModel, AutoTokenizer, Cache, DynamicCache

from ...core.batching import pad
from ...core.errors import InputError, loading
from ...core.progress import progress_bar
from ...models.devices import attention_for_training, autocast, default_device
from ...models.optimizer import Weights
from ...models.pretrained import from_pretrained
from ..settings import GeneratorSettings
from .codec import PostCodec

_SAY_OF_LABEL = 0.5
# cuDNN's kernel, an H100's default, is left out: it replans for each step's new shape.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def load_pretrained(
    settings: GeneratorSettings, codec: type[PostCodec] = PostCodec, labels: Sequence[str] = ()
) -> tuple[Any, PostCodec]:
    """Return GPT-2 without its output layer, and the codec for its ids."""
    name = settings.name
    attention = attention_for_training(default_device(), mixed_precision=settings.mixed_precision)
    with loading(f"generator {name!r}"):
        tokenizer = from_pretrained(AutoTokenizer, name)
        body = from_pretrained(AutoModel, name, dtype=torch.float32, attn_implementation=attention)
    if body.config.model_type != "gpt2":
        raise InputError(f"The generator must be a GPT-2; {name!r} is a {body.config.model_type}.")
    if settings.max_pieces > body.config.n_positions:
        raise InputError(f"generator.max_pieces must be at most {body.config.n_positions} here.")
    if body.config.activation_function == "gelu_new":
        for block in body.h:
            # The same formula, in one kernel instead of eight.
            block.mlp.act = nn.GELU(approximate="tanh")
    return body, codec(tokenizer.backend_tokenizer, tokenizer.eos_token_id, labels)


class Generator(nn.Module):
    """A language model over the training posts' pieces, GPT-2's commonest ones and the markers.

    The full output layer is half of distilgpt2's arithmetic, nearly all of it for pieces that
    no post has. Methods take and return the codec's ids, whichever of them are kept.
    """

    ids: Tensor  # The codec's id for each row of the kept vocabulary.
    rows: Tensor  # The row for each of the codec's ids, or -1.
    centre: Tensor

    def __init__(
        self, body: Any, codec: PostCodec, needed: Iterable[int], settings: GeneratorSettings
    ) -> None:
        super().__init__()
        # GPT-2's ids are in the order of its merges, which is roughly that of frequency.
        n_common = codec.n_pieces if settings.common_pieces is None else settings.common_pieces
        wanted = {*range(n_common), *needed, codec.end_id}
        pieces = sorted(piece for piece in wanted if piece < codec.n_pieces)
        ids = torch.tensor([*pieces, *codec.marker_ids.values()])
        rows = torch.full([int(ids.max()) + 1], -1).index_put([ids], torch.arange(len(ids)))
        self.register_buffer("ids", ids)
        self.register_buffer("rows", rows)

        table = body.wte.weight.detach()
        del body.wte
        # GPT-2's logits share an offset near -100, where bfloat16 moves in steps of 0.5. Storing
        # the vectors less their mean removes it, and leaves the softmax as it was.
        self.register_buffer("centre", table[pieces].mean(0))
        table = table - self.centre
        self.body = body
        self.pieces = nn.Parameter(table[pieces], requires_grad=not settings.freeze_embeddings)
        # GPT-2 already closes the brackets that it opens, so the markers start as copies of them.
        # A label's name hints at what its spans hold.
        hints = torch.stack([table[own].sum(0) / max(1, len(own)) for own in codec.label_ids])
        self.markers = nn.Parameter(table[codec.bracket_ids] + _SAY_OF_LABEL * hints)
        self.codec = codec
        self.settings = settings
        # Dropout stays off: REINFORCE must score the distribution that was sampled.
        self.eval()

    @property
    def device(self) -> torch.device:
        return self.ids.device

    @property
    def weights(self) -> Weights:
        return Weights([*self.body.parameters(), self.pieces], [self.markers])

    def next_logits(self, ids: Tensor, cache: Cache) -> Tensor:
        """Take one more id for each post, and return logits of shape (posts, kept vocabulary)."""
        return self._logits(self._read(ids[:, None], cache)[:, 0])

    def log_probabilities(
        self, posts: Sequence[Sequence[int]], temperature: float = 1, starts: Sequence[int] = ()
    ) -> Tensor:
        """Return each sequence's log-probability.

        Only the ids from its index in `starts` count or, by default, all those after the prompt.
        """
        end_id = self.codec.end_id
        targets, mask = (torch.as_tensor(one, device=self.device) for one in pad(posts, end_id))
        firsts = targets.new_tensor(starts or [self.codec.prompt_size])
        is_real = mask.bool() & (torch.arange(mask.shape[1]).to(firsts) >= firsts[:, None])
        # GPT-2 also starts a text with the end token. Padding comes last, so it needs no mask.
        inputs = functional.pad(targets[:, :-1], (1, 0), value=end_id)
        with autocast(self.device, enabled=self.settings.mixed_precision):
            logits = self._logits(self._read(inputs, None)[is_real] / temperature)
        losses = functional.cross_entropy(logits, self.rows[targets[is_real]], reduction="none")
        return -losses.new_zeros(is_real.shape).masked_scatter(is_real, losses).sum(1)

    def _read(self, ids: Tensor, cache: Cache | None) -> Tensor:
        rows, n_pieces = self.rows[ids], len(self.pieces)
        vectors = self.centre + torch.where(
            (rows < n_pieces)[..., None],
            functional.embedding(rows.clamp(max=n_pieces - 1), self.pieces),
            functional.embedding((rows - n_pieces).clamp(min=0), self.markers),
        )
        # The cache goes by position, as transformers 5 renamed that argument.
        output = self.body(None, cache, inputs_embeds=vectors, use_cache=cache is not None)
        return output.last_hidden_state

    def _logits(self, hidden: Tensor) -> Tensor:
        parts = [functional.linear(hidden, table) for table in (self.pieces, self.markers)]
        return torch.cat(parts, dim=-1).float()


def sample(
    generator: Generator, count: int, prompts: Mapping[int, float] | None = None
) -> list[list[int]]:
    """Draw sequences of ids. One that ran out of room does not end with the end of text.

    Each starts with one of the `prompts`, if there are any, picked by its weight.
    There is no top-k or top-p: REINFORCE needs samples of the distribution that it scores.
    """
    if not prompts:
        return continue_all(generator, [[]] * count, "Sampling")
    firsts = random.choices([*prompts], [*prompts.values()], k=count)
    return continue_all(generator, [[first] for first in firsts], "Sampling")


@torch.no_grad()
def continue_all(
    generator: Generator, beginnings: Sequence[Sequence[int]], label: str
) -> list[list[int]]:
    """Return each beginning followed by sampled ids. `label` names the progress bar."""
    samples: list[list[int]] = []
    size = generator.settings.sample_batch
    with (
        progress_bar(label, len(beginnings), "texts") as bar,
        sdpa_kernel(_ATTENTION_KERNELS),
        # Entered once, as casting the weights anew for each piece takes half the time on a CPU.
        autocast(generator.device, enabled=generator.settings.mixed_precision),
    ):
        for first in range(0, len(beginnings), size):
            samples += _continue_batch(generator, beginnings[first : first + size])
            bar.update(len(samples) - first)
    return samples


def draw(probabilities: Tensor) -> Tensor:
    """Sample a column in each row, with one random number a row (`multinomial` uses one a cell)."""
    cumulative = probabilities.cumsum(-1)
    points = torch.rand_like(cumulative[:, -1:]) * cumulative[:, -1:]
    columns = torch.searchsorted(cumulative, points, right=True)[:, 0]
    return columns.clamp(max=probabilities.shape[-1] - 1)


def _continue_batch(generator: Generator, beginnings: Sequence[Sequence[int]]) -> list[list[int]]:
    end_id = generator.codec.end_id
    samples = [[*beginning] for beginning in beginnings]
    unfinished = [*samples]
    ids = torch.full([len(samples)], end_id, device=generator.device)
    cache = DynamicCache()
    for place in range(generator.settings.max_pieces):
        logits = generator.next_logits(ids, cache) / generator.settings.temperature
        drawn = generator.ids[draw(logits.softmax(-1))].tolist()
        for own, piece in zip(unfinished, drawn, strict=True):
            if len(own) == place:
                own.append(piece)
        going_on = [row for row, own in enumerate(unfinished) if own[place] != end_id]
        if not going_on:
            break
        if len(going_on) < len(unfinished):
            # Most posts are short, so finished ones leave the batch.
            unfinished = [unfinished[row] for row in going_on]
            cache.batch_select_indices(ids.new_tensor(going_on))
        ids = ids.new_tensor([own[place] for own in unfinished])
    return samples
