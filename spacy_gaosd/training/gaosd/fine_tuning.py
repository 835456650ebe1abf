"""Teaching GPT-2 to write marked posts."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path

from ...core.posts import Post
from ...core.progress import progress_bar
from ...core.ragged import to_cuts
from ...core.words import find_words, snap_to_words
from ...models.optimizer import FusedAdamW
from ..batches import shuffled_batches
from ..resuming import Stateful, StepSaves
from .codec import PostCodec
from .contact_details import replace_contact_details
from .generator import Generator


def encode_posts(posts: Iterable[Post], codec: PostCodec, max_pieces: int) -> list[list[int]]:
    """Encode each post that has a span and fits. Truncating one would teach a false ending."""
    sequences = []
    for post in posts:
        text, ranges, *_ = replace_contact_details(post)
        ranges = snap_to_words(find_words(text), ranges)
        ids = codec.encode(Post(text, ranges))
        if ranges and len(ids) <= max_pieces:
            sequences.append(ids)
    return sequences


def fine_tune(
    generator: Generator, sequences: Sequence[list[int]], saves_folder: Path | None = None
) -> list[float]:
    """Fine-tune, resuming from any `saves_folder`, and return each epoch's mean loss per piece."""
    settings = generator.settings
    optimizer = FusedAdamW(settings.learn_rate, new_weights_factor=10)
    lengths = [len(sequence) for sequence in sequences]
    epochs = [shuffled_batches(lengths, settings.batch_pieces) for _ in range(settings.epochs)]
    batches = [[sequences[index] for index in batch] for epoch in epochs for batch in epoch]
    cuts = to_cuts([sum(map(len, batch)) for batch in batches]).tolist()
    parts: list[Stateful] = [generator, optimizer.torch_optimizer(generator.weights)]
    saves = StepSaves(saves_folder, [repr(batches).encode()], parts)
    with progress_bar("Fine-tuning the generator", cuts[-1], "pieces") as bar:
        for batch, (first, stop) in saves.remaining(zip(batches, pairwise(cuts), strict=True)):
            loss = -generator.log_probabilities(batch).sum()
            (loss / (stop - first)).backward()
            optimizer.set_progress((first + stop) / 2 / cuts[-1])
            optimizer.step(generator.weights)
            saves.losses.append(loss.item())
            bar.update(stop - bar.n)
    losses = iter(saves.losses)
    return [sum(islice(losses, len(epoch))) / sum(lengths) for epoch in epochs]
