"""The logits to mix: the teacher's heads', Detoxify's and a shipped pipeline's."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import logit
from spacy.util import minibatch

from ...core.progress import progress_bar
from ...formats.files import make_git_ignored_folder, replacing_file
from ...models.devices import default_device, has_bfloat16
from ...models.pretrained import load_classifier
from ...pipeline.loading import ModelSource, find_tagger, load_pipeline
from .gathering import read_as_teacher

# A column of logits for each label, by a name such as `teacher:news/insult`.
Opinions = dict[str, NDArray[np.float64]]
_NEAR_ZERO = 1e-5
_BATCH, _MOST_PIECES = 16, 256


def ask_pipeline(name: str, model: ModelSource, texts: Sequence[str]) -> Opinions:
    """Return the logits of each of the pipeline's labels, under `name` and the label."""
    tagger = find_tagger(load_pipeline(model))
    tagger.model.use_gpu()
    if not tagger.model.settings.read_disguises:
        texts = list(map(read_as_teacher, texts))
    return _to_logits(name, [one.scores for one in tagger.analyze(texts, name)])


def ask_classifier(name: str, model: str, texts: Sequence[str], cache: Path) -> Opinions:
    """The same for a Hugging Face classifier. Its scores are kept in the folder `cache`."""
    path = cache / f"{hashlib.sha256(json.dumps([model, texts]).encode()).hexdigest()[:20]}.json"
    if not path.exists():
        scores = _classify(name, model, texts)
        make_git_ignored_folder(cache)
        with replacing_file(path) as draft:
            draft.write_text(json.dumps(scores), encoding="utf-8")
    return _to_logits(name, json.loads(path.read_bytes()))


def _classify(name: str, model: str, texts: Sequence[str]) -> list[dict[str, float]]:
    device, scores = default_device(), {}
    dtype = torch.bfloat16 if has_bfloat16(device.type) else torch.float32
    classify = load_classifier(model, device=device, dtype=dtype)
    with progress_bar(name, len(set(texts)), "texts") as bar:
        for some in minibatch(sorted(dict.fromkeys(texts), key=len), _BATCH):
            rows: Any = classify(
                some, batch_size=len(some), top_k=None, truncation=True, max_length=_MOST_PIECES
            )
            for text, row in zip(some, rows, strict=True):
                scores[text] = {one["label"]: one["score"] for one in row}
            bar.update(len(some))
    return [scores[text] for text in texts]


def _to_logits(name: str, scores: Sequence[Any]) -> Opinions:
    return {
        f"{name}:{label}": logit(
            np.clip([one[label] for one in scores], _NEAR_ZERO, 1 - _NEAR_ZERO)
        )
        for label in sorted(scores[0])
    }
