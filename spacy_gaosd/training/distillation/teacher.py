"""The teacher's scores for each word of a text, kept on disk so that a stopped run can go on."""

import hashlib
import json
from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
from numpy.typing import NDArray

from ...backends.arrays import mean_of_rows
from ...backends.base import Prediction
from ...backends.int8 import Int8Encoder
from ...core.decoding import sigmoid, softmax
from ...core.offsets import find_overlaps
from ...core.progress import progress_bar
from ...core.ragged import to_cuts
from ...formats.files import make_git_ignored_folder, replacing_file
from ...pipeline.component import ToxicSpanCategorizer

_TEXTS_IN_A_FILE = 5000


class SoftLabelled(NamedTuple):
    text: str
    # A row for each word: how likely it is to be toxic, and then to be of each type.
    targets: NDArray[np.float16]
    # A row for each sentence, if the teacher reads sentences: its score for each label.
    sentences: NDArray[np.float16]


class Teacher:
    def __init__(self, tagger: ToxicSpanCategorizer, cache: Path) -> None:
        self._tagger = tagger
        self._identity = _identify(tagger.model)
        self._cache = cache
        # Its files hold labels of generated text.
        make_git_ignored_folder(cache)

    def teach(self, texts: Sequence[str], label: str) -> list[SoftLabelled]:
        examples: list[SoftLabelled] = []
        with progress_bar(label, len(texts), "texts") as bar:
            for first in range(0, len(texts), _TEXTS_IN_A_FILE):
                some = texts[first : first + _TEXTS_IN_A_FILE]
                examples += map(SoftLabelled, some, *self._cached_targets(some))
                bar.update(len(some))
        return examples

    def _cached_targets(self, texts: Sequence[str]) -> list[list[NDArray[np.float16]]]:
        key = hashlib.sha256(self._identity + json.dumps(texts).encode()).hexdigest()
        path = self._cache / f"{key[:20]}.npz"
        if not path.exists():
            tables = self._tagger.predictor.read_each(texts, "", self._by_word, _by_sentence)
            arrays = [(np.concatenate(own), to_cuts(list(map(len, own)))) for own in tables]
            with replacing_file(path) as draft, draft.open("wb") as file:
                np.savez(file, *chain(*arrays))
        with np.load(path) as saved:
            parts = list(saved.values())
        return [
            np.split(rows, cuts[1:-1]) for rows, cuts in zip(parts[::2], parts[1::2], strict=True)
        ]

    def _by_word(self, prediction: Prediction) -> list[NDArray[np.float16]]:
        pieces, (units, toxic), type_logits, *_ = prediction
        words, types = pieces.words, softmax(type_logits)
        # A word that the teacher's tokenizer drops keeps its row of zeros.
        targets = np.zeros((len(words), 1 + types.shape[1]), np.float16)
        readings = [(slice(1), units, toxic[:, None]), (slice(1, None), pieces.ranges, types)]
        for columns, parts, values in readings:
            found, inside, starts = find_overlaps(words, parts)
            means = mean_of_rows(values[inside].astype(np.float32), np.append(starts, len(inside)))
            targets[np.searchsorted(words[:, 0], found[:, 0]), columns] = means
        return [targets[first:stop] for first, stop in pairwise(pieces.joined.cuts(words))]


def _by_sentence(prediction: Prediction) -> list[NDArray[np.float16]]:
    sentences, logits = prediction.pieces.sentences, prediction.sentence_logits
    if not sentences or logits is None:
        return [np.zeros((0, 0), np.float16)] * len(prediction.summaries)
    return np.split(sigmoid(logits).astype(np.float16), sentences.by_text[1:-1])


def _identify(model: Any) -> bytes:
    """A transformer's `to_bytes()` holds the name of a temporary folder, new at each load."""
    if isinstance(model.encoder, Int8Encoder):
        return hashlib.sha256(model.to_bytes()).digest()
    lexicon = model.attrs["lexicon"]
    weights = safetensors.torch.save(model.torch_module.state_dict())
    return hashlib.sha256(weights + json.dumps([lexicon.counts, lexicon.rude]).encode()).digest()
