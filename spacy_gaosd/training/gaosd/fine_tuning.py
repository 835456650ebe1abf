"""Teaching GPT-2 to write marked posts."""

from collections.abc import Iterable, Sequence

from ...core.posts import Post
from ...core.progress import progress_bar
from ...core.words import find_words, snap_to_words
from ...models.optimizer import FusedAdamW, shuffled_batches
from .codec import PostCodec
from .contact_details import replace_contact_details
from .generator import Generator


def encode_posts(posts: Iterable[Post], codec: PostCodec, max_pieces: int) -> list[list[int]]:
    """The ids of each post that has a span and fits. A cut post would teach a false ending."""
    sequences = []
    for post in posts:
        text, ranges, *_ = replace_contact_details(post)
        ranges = snap_to_words(find_words(text), ranges)
        ids = codec.encode(Post(text, ranges))
        if ranges and len(ids) <= max_pieces:
            sequences.append(ids)
    return sequences


def fine_tune(generator: Generator, sequences: Sequence[list[int]]) -> list[float]:
    """Return each epoch's mean loss per piece."""
    settings = generator.settings
    optimizer = FusedAdamW(settings.learn_rate, new_weights_factor=10)
    lengths = [len(sequence) for sequence in sequences]
    total, done = settings.epochs * sum(lengths), 0
    losses = []
    with progress_bar("Fine-tuning the generator", total, "pieces") as bar:
        for _ in range(settings.epochs):
            epoch_loss = 0.0
            for batch in shuffled_batches(lengths, settings.batch_pieces):
                n_pieces = sum(lengths[index] for index in batch)
                loss = -generator.log_probabilities([sequences[index] for index in batch]).sum()
                (loss / n_pieces).backward()
                optimizer.set_progress((done + n_pieces / 2) / total)
                optimizer.step(generator.weights)
                epoch_loss += loss.item()
                done += n_pieces
                bar.update(n_pieces)
            losses.append(epoch_loss / sum(lengths))
    return losses
