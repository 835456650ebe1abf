"""Drawing posts from the generator."""

import torch
from torch import Tensor
from transformers import DynamicCache

from ..progress import progress_bar
from .generator import Generator


@torch.no_grad()
def sample(generator: Generator, count: int) -> list[list[int]]:
    """Draw sequences of ids. One that ran out of room does not end with the end of text.

    There is no top-k or top-p: REINFORCE needs samples of the distribution that it scores.
    """
    samples: list[list[int]] = []
    with progress_bar("Sampling", count, "posts") as bar:
        while len(samples) < count:
            size = min(generator.settings.sample_batch, count - len(samples))
            samples += _sample_batch(generator, size)
            bar.update(size)
    return samples


def draw(probabilities: Tensor) -> Tensor:
    """Pick a column in each row, with one random number where `multinomial` takes one a cell."""
    cumulative = probabilities.cumsum(-1)
    points = torch.rand_like(cumulative[:, -1:]) * cumulative[:, -1:]
    columns = torch.searchsorted(cumulative, points, right=True)[:, 0]
    return columns.clamp(max=probabilities.shape[-1] - 1)


def _sample_batch(generator: Generator, size: int) -> list[list[int]]:
    end_id = generator.codec.end_id
    samples: list[list[int]] = [[] for _ in range(size)]
    unfinished = torch.arange(size, device=generator.device)
    ids = torch.full_like(unfinished, end_id)
    cache = DynamicCache()
    for _ in range(generator.settings.max_pieces):
        logits = generator.next_logits(ids, cache) / generator.settings.temperature
        ids = generator.ids[draw(logits.softmax(-1))]
        for index, drawn in zip(unfinished.tolist(), ids.tolist(), strict=True):
            samples[index].append(drawn)
        going_on = (ids != end_id).nonzero()[:, 0]
        if not len(going_on):
            break
        if len(going_on) < len(ids):
            # Most posts are short, so finished ones leave the batch.
            unfinished, ids = unfinished[going_on], ids[going_on]
            cache.batch_select_indices(going_on)
    return samples
