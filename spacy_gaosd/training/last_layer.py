"""Refitting the last layer of a pipeline's comment scores, on features that are encoded once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.language import Language
from spacy.util import minibatch
from torch import Tensor

from ..backends.arrays import Arrays
from ..backends.heads import WIDEST_LOGIT
from ..backends.tagger import NumpyTagger
from ..core.errors import InputError
from ..core.progress import progress_bar
from ..core.ragged import Cuts, to_cuts
from ..models.encoders.base import pool_texts
from ..pipeline.loading import find_tagger
from ..pipeline.perspective_scale import SCALE_KEY

_WEIGHT, _BIAS = "comment.output.weight", "comment.output.bias"
_BATCH = 32


class Encoded(NamedTuple):
    """Some texts' features, with the cuts between their sentences and between the texts."""

    features: Tensor  # (pieces, width)
    sentences: Cuts  # The first piece of each sentence.
    texts: Cuts  # The first sentence of each text.


def read_last_layer(nlp: Language) -> tuple[NDArray, NDArray]:
    """Return the weights, of shape (labels, width), and the biases."""
    heads = _read_heads(nlp)
    return heads[_WEIGHT], heads[_BIAS]


def write_last_layer(
    nlp: Language, weight: NDArray, bias: NDArray, source: Language | None = None
) -> None:
    """Replace the last layer. The heads' other weights are `source`'s, or else stay."""
    heads = _read_heads(source or nlp)
    heads.by_name |= {_WEIGHT: weight, _BIAS: bias}
    find_tagger(nlp).model.shims[0].from_bytes(heads.to_bytes())
    # The map to Perspective's scale was fitted to the old scores.
    nlp.meta.pop(SCALE_KEY, None)


def _read_heads(nlp: Language) -> Arrays:
    return Arrays().from_bytes(find_tagger(nlp).model.shims[0].to_bytes())


def encode_texts(nlp: Language, texts: Sequence[str]) -> Encoded:
    model = find_tagger(nlp).model
    if not model.settings.has_smooth_max:
        raise InputError('Only a pipeline whose comment_score is "smooth_max" can be fitted.')
    if not isinstance(model, NumpyTagger):
        raise InputError("This fit needs the int8 form of a transformer. Run `gaosd quantize`.")
    features, pieces_in_sentences, sentences_in_texts = [], [], []
    with progress_bar("Encoding", len(texts), "comments") as bar:
        for some in minibatch(texts, _BATCH):
            pieces = model.split(some)
            assert pieces.sentences
            features.append(torch.as_tensor(model.encoder.encode(pieces.for_encoder)[0]))
            pieces_in_sentences += np.diff(pieces.sentences.cuts).tolist()
            sentences_in_texts += np.diff(pieces.sentences.by_text).tolist()
            bar.update(len(some))
    return Encoded(torch.cat(features), to_cuts(pieces_in_sentences), to_cuts(sentences_in_texts))


def sum_odds(logits: Tensor, cuts: Cuts) -> Tensor:
    """Return the logits of each run of pieces, whose odds are the sum of the pieces' odds."""
    sizes = torch.as_tensor(np.diff(cuts))[:, None]
    odds = pool_texts(logits.clamp(max=WIDEST_LOGIT).exp(), cuts) * sizes
    return odds.clamp(min=torch.finfo().tiny).log()


def minimise(measure_loss: Callable[[], Tensor], weights: list[Tensor], steps: int) -> None:
    """Change `weights` in place, by L-BFGS."""
    optimizer = torch.optim.LBFGS(weights, max_iter=steps, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        (loss := measure_loss()).backward()
        return loss

    optimizer.step(step)
