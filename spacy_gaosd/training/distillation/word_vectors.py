"""A head start for the n-gram encoder: a table that gives each word a pretrained model's vector."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from spacy.util import minibatch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from ...backends.ngrams import find_rows
from ...core.errors import loading
from ...core.progress import progress_bar
from ...core.words import split_words
from ...models.pretrained import from_pretrained

_MOST_WORDS, _BATCH_SIZE = 50_000, 256
_STEPS, _LEARN_RATE, _SHRINKAGE = 60, 0.3, 0.003
# The table's standard deviation. It is above a random table's, so that training wears less away.
_SPREAD = 0.4


def start_table(table: Tensor, name: str, texts: Iterable[str]) -> None:
    """Fit the table to the vectors that the encoder `name` gives to its own words and the texts'.

    A rare insult then starts near the common ones, which a few lessons could not teach.
    """
    with loading(f"encoder {name!r}"):
        tokenizer, encoder = (from_pretrained(one, name) for one in (AutoTokenizer, AutoModel))
    counts = Counter(word.lower() for text in texts for word in split_words(text)[0])
    known = (word for word in tokenizer.get_vocab() if word.isalpha() and word.isascii())
    common = (word for word, _ in counts.most_common(_MOST_WORDS))
    # Words of one length need no padding.
    words = sorted({*common, *known}, key=lambda word: (len(tokenizer.tokenize(word)), word))

    vectors = []
    with progress_bar("Reading words", len(words), "words") as bar, torch.no_grad():
        for some in minibatch(words, _BATCH_SIZE):
            inputs = tokenizer(some, padding=True, truncation=True, return_tensors="pt")
            states = encoder(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
            vectors.append(functional.normalize(states.sum(1)))
            bar.update(len(some))
    weights = torch.tensor([2.0 + counts[word] for word in words]).log().square()
    _fit(table, words, _narrow(torch.cat(vectors), table.shape[1]), weights / weights.mean())


def _narrow(vectors: Tensor, width: int) -> Tensor:
    """Return the first principal components, partly evened out, and padded if there are too few."""
    directions, sizes, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    kept = (directions * sizes.sqrt())[:, :width]
    return functional.pad(kept / kept.std(), (0, width - kept.shape[1]))


def _fit(table: Tensor, words: Sequence[str], targets: Tensor, weights: Tensor) -> None:
    """Set the table by ridge regression, as many words share each row."""
    rows, starts = map(torch.as_tensor, find_rows(words, len(table)))
    fitted = torch.zeros(table.shape, requires_grad=True)
    optimizer = torch.optim.Adam([fitted], _LEARN_RATE, fused=True)
    for _ in range(_STEPS):
        errors = (functional.embedding_bag(rows, fitted, starts) - targets).square().mean(1)
        ((weights * errors).mean() + _SHRINKAGE * fitted.square().mean()).backward()
        optimizer.step()
        optimizer.zero_grad()
    table.data.copy_(fitted.data * _SPREAD / fitted.data.std())
