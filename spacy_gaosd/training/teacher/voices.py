"""Voices: wrappers that run one of a teacher's models on sentences, and cache its answers."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from scipy.special import logit
from spacy.language import Language
from spacy.util import minibatch
from transformers import AutoTokenizer, BertForSequenceClassification

from ...backends.arrays import mean_of_rows
from ...backends.int8 import Int8Encoder, Int8Weights
from ...backends.predictions import Prediction
from ...backends.windows import WindowReader
from ...core.batching import map_in_batches
from ...core.decoding import softmax
from ...core.errors import loading
from ...core.offsets import find_overlaps
from ...core.progress import progress_bar
from ...core.ragged import RaggedText
from ...core.words import find_words
from ...formats.outputs import make_git_ignored_folder
from ...models.encoders.transformer import TransformerEncoder
from ...models.onnx_export import export_int8
from ...models.pretrained import from_pretrained
from ...models.quantization import quantize
from ...pipeline.loading import find_tagger
from ..checkpoint import hash_local_models

Halves = NDArray[np.float16]
_NEAR_ZERO = 1e-5
_TEXTS_IN_A_SAVE = 4000


class Opinion(NamedTuple):
    logits: Halves  # (labels,)
    # A row for each word: how likely it is to be marked, and then to be of each span type.
    words: Halves


class Memory:
    """An on-disk cache of a model's answer to each text, so that a stopped run loses little."""

    def __init__(self, folder: Path, identity: bytes) -> None:
        # It can hold generated text.
        make_git_ignored_folder(folder)
        self._path = folder / f"{hashlib.sha256(identity).hexdigest()[:20]}.sqlite"

    def recall(
        self, texts: Sequence[str], answer: Callable[[list[str]], Sequence[Halves]], label: str
    ) -> list[Halves]:
        """Return each text's answer, and call `answer` for those that are new."""
        with closing(sqlite3.connect(self._path, timeout=600)) as file:
            file.execute("CREATE TABLE IF NOT EXISTS answers (text TEXT PRIMARY KEY, answer BLOB)")
            query = "SELECT answer FROM answers WHERE text = ?"
            known = {text: row[0] for text in texts for row in [*file.execute(query, [text])]}
            new = sorted(set(texts) - set(known), key=len)
            with progress_bar(label, len(new), "sentences") as bar:
                for some in minibatch(new, _TEXTS_IN_A_SAVE):
                    rows = [one.astype(np.float16).tobytes() for one in answer(some)]
                    known.update(pairs := [*zip(some, rows, strict=True)])
                    with file:
                        file.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", pairs)
                    bar.update(len(some))
        return [np.frombuffer(known[text], np.float16) for text in texts]


class PipelineVoice:
    """A voice (a teacher's model, with cached answers) that runs one of our own pipelines."""

    def __init__(self, name: str, nlp: Language, cache: Path) -> None:
        self.name, self._tagger = name, find_tagger(nlp)
        self.labels = list(self._tagger.comment_labels)
        self._memory = Memory(cache, _identify(self._tagger.model))
        self._tagger.model.use_gpu()

    def __call__(self, texts: Sequence[str]) -> list[Opinion]:
        count, width = len(self.labels), 1 + len(self._tagger.model.settings.span_types)
        rows = self._memory.recall(texts, self._answer, self.name)
        return [Opinion(row[:count], row[count:].reshape(-1, width)) for row in rows]

    def _answer(self, texts: list[str]) -> list[Halves]:
        predictor = self._tagger.predictor.with_settings(flag_threshold=1.0)
        results, words = predictor.read_each(texts, "", predictor.results, _list_words)
        scores = np.array([[*one.scores.values()] for one in results])
        logits = logit(scores.clip(_NEAR_ZERO, 1 - _NEAR_ZERO))
        return list(map(np.append, logits, words))


def _list_words(prediction: Prediction) -> list[Halves]:
    pieces, (units, marked), type_logits, *_ = prediction
    words, types = find_words(pieces.joined.text), softmax(type_logits)
    # A word that the model's tokenizer drops keeps its row of zeros.
    rows = np.zeros((len(words), 1 + types.shape[1]), np.float16)
    for columns, parts, values in [
        (slice(1), units, marked[:, None]),
        (slice(1, None), pieces.ranges, types),
    ]:
        found, inside, starts = find_overlaps(words, parts)
        means = mean_of_rows(values[inside].astype(np.float32), np.append(starts, len(inside)))
        rows[np.searchsorted(words[:, 0], found[:, 0]), columns] = means
    return [rows[first:stop] for first, stop in pairwise(pieces.joined.cuts(words))]


def _identify(model: Any) -> bytes:
    """Return bytes that identify a model's weights, as the key of its cache."""
    # A transformer's `to_bytes()` holds the name of a temporary folder, new at each load.
    if not isinstance(model.encoder, TransformerEncoder):
        return model.to_bytes()
    lexicon = model.attrs["lexicon"]
    weights = safetensors.torch.save(model.torch_module.state_dict())
    return weights + json.dumps([lexicon.counts, lexicon.rude]).encode()


class ClassifierVoice:
    """A voice that runs a BERT classifier, such as Detoxify's, in int8."""

    def __init__(self, name: str, model: str, cache: Path) -> None:
        identity = "".join([model, *hash_local_models([model])])
        self.name, self._memory = name, Memory(cache, identity.encode())
        with loading(f"BERT classifier {model!r}"):
            self._network = from_pretrained(BertForSequenceClassification, model)
            self._tokenizer = from_pretrained(AutoTokenizer, model)
        self.labels = list(self._network.config.id2label.values())

    def __call__(self, texts: Sequence[str]) -> Halves:
        """Return logits of shape (texts, labels)."""
        rows = self._memory.recall(texts, partial(map_in_batches, self._answer), self.name)
        return np.reshape(rows, (len(texts), len(self.labels)))

    @cached_property
    def _encoder(self) -> Int8Encoder:
        tokenizer, weights = self._tokenizer, quantize(self._network.bert)
        graph, graph_weights = export_int8(self._network.bert, weights)
        controls = [tokenizer.cls_token_id], [tokenizer.sep_token_id], tokenizer.pad_token_id
        reader = WindowReader(*controls, longest_input=256, overlap=0, batch_pieces=512)
        encoder = Int8Encoder(Int8Weights(weights))
        encoder.attrs.update(
            graph=graph,
            graph_weights=graph_weights,
            tokenizer=tokenizer.backend_tokenizer.to_str(),
            reader=reader._asdict(),
        )
        return encoder

    def _answer(self, texts: list[str]) -> list[Halves]:
        _, summaries = self._encoder.encode(self._encoder.split(RaggedText.of(texts)))
        with torch.inference_mode():
            pooled = self._network.bert.pooler(torch.as_tensor(summaries[:, None]))
            return list(self._network.classifier(pooled).numpy())
