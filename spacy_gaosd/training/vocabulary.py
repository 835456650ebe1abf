"""Trimming a multilingual encoder's vocabulary, which is most of its size."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.util import minibatch
from tokenizers import Tokenizer

from ..backends.subwords import split_into_subwords
from ..core.errors import InputError
from ..core.ragged import RaggedText


class Trimmed(NamedTuple):
    tokenizer: str  # As JSON.
    rows: NDArray[np.intp]  # The old id of each new one.


def trim_vocabulary(
    tokenizer: Tokenizer, texts: Sequence[str], size: int, control_ids: Sequence[int]
) -> Trimmed:
    """Return a Unigram tokenizer with only `size` pieces.

    It keeps every single character, then the pieces that `texts` use most, then the likeliest. A
    word that loses a piece is spelt with shorter ones. The control pieces keep their ids.
    """
    saved = json.loads(tokenizer.to_str())
    model = saved["model"]
    if model["type"] != "Unigram":
        raise InputError(f"Only a Unigram vocabulary can be trimmed; this is {model['type']}.")
    pieces, likelihoods = zip(*model["vocab"], strict=True)
    is_needed = np.array([len(piece) == 1 for piece in pieces])
    is_needed[: 1 + max(*control_ids, model["unk_id"] or 0)] = True
    if size < is_needed.sum():
        raise InputError(f"The characters alone take {is_needed.sum():,} pieces. Keep more.")

    uses = np.zeros(len(pieces), np.int64)
    for some in minibatch(texts, 1000):
        ids = split_into_subwords(RaggedText.of(some), tokenizer).ids
        uses += np.bincount(ids, minlength=len(pieces))[: len(pieces)]
    rows = np.sort(np.lexsort(np.stack([likelihoods, uses, is_needed]))[-size:])
    model["vocab"] = [model["vocab"][row] for row in rows]
    saved["added_tokens"] = [
        token
        for token in saved["added_tokens"]
        if token["id"] < len(rows) and rows[token["id"]] == token["id"]
    ]
    return Trimmed(json.dumps(saved, ensure_ascii=False, separators=(",", ":")), rows)
