"""The teacher's scores for each word of a text, kept on disk so that a stopped run can go on."""

import hashlib
import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch
from numpy.typing import NDArray

from ...backends.arrays import mean_of_rows
from ...backends.base import Prediction
from ...core.decoding import softmax
from ...core.offsets import find_overlaps
from ...core.posts import SPAN_TYPES
from ...core.progress import progress_bar
from ...core.ragged import to_cuts
from ...formats.files import make_git_ignored_folder, replacing_file
from ...models.tagger import TorchTagger
from ...pipeline.component import ToxicSpanCategorizer

_TEXTS_IN_A_FILE = 5000


class SoftLabelled(NamedTuple):
    text: str
    # A row for each word: how likely it is to be toxic, and then to be of each type.
    targets: NDArray[np.float16]


class Teacher:
    def __init__(self, tagger: ToxicSpanCategorizer, cache: Path) -> None:
        self._tagger = tagger
        self._identity = _identify(tagger.model)
        self._cache = cache
        # Its files hold labels of generated text.
        make_git_ignored_folder(cache)

    def teach(self, texts: Sequence[str], label: str) -> list[SoftLabelled]:
        targets = []
        with progress_bar(label, len(texts), "texts") as bar:
            for first in range(0, len(texts), _TEXTS_IN_A_FILE):
                some = texts[first : first + _TEXTS_IN_A_FILE]
                targets += self._cached_targets(some)
                bar.update(len(some))
        return list(map(SoftLabelled, texts, targets))

    def _cached_targets(self, texts: Sequence[str]) -> list[NDArray[np.float16]]:
        key = hashlib.sha256(self._identity + json.dumps(texts).encode()).hexdigest()
        path = self._cache / f"{key[:16]}.npz"
        if not path.exists():
            targets = self._tagger.predictor.for_each(texts, self._by_word, "Labelling")
            with replacing_file(path) as draft, draft.open("wb") as file:
                np.savez(file, rows=np.concatenate(targets), cuts=to_cuts(list(map(len, targets))))
        with np.load(path) as saved:
            return np.split(saved["rows"], saved["cuts"][1:-1])

    def _by_word(self, prediction: Prediction) -> list[NDArray[np.float16]]:
        pieces, (units, toxic), type_logits, _ = prediction
        words, types = pieces.words, softmax(type_logits)
        # A word that the teacher's tokenizer drops keeps its row of zeros.
        targets = np.zeros((len(words), 1 + len(SPAN_TYPES)), np.float16)
        readings = [(slice(1), units, toxic[:, None]), (slice(1, None), pieces.ranges, types)]
        for columns, parts, values in readings:
            found, inside, starts = find_overlaps(words, parts)
            means = mean_of_rows(values[inside].astype(np.float32), np.append(starts, len(inside)))
            targets[np.searchsorted(words[:, 0], found[:, 0]), columns] = means
        return [targets[first:stop] for first, stop in pairwise(pieces.joined.cuts(words))]


def _identify(model: TorchTagger) -> bytes:
    """Not from `model.to_bytes()`, which holds the name of a temporary folder, new at each load."""
    lexicon = model.attrs["lexicon"]
    weights = safetensors.torch.save(model.torch_module.state_dict())
    return hashlib.sha256(weights + json.dumps([lexicon.counts, lexicon.rude]).encode()).digest()
