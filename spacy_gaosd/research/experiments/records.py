"""The JSON file that each run leaves, and the scores in it."""

import json
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from spacy.language import Language
from spacy.training import Example

from ...core.errors import InputError, require_known_format
from ...core.metrics import score_post
from ...core.posts import Post
from ...formats.corpus import to_doc
from ...formats.outputs import make_git_ignored_folder, write_json
from ...formats.span_groups import SPANS_KEY, read_predicted
from ...pipeline.loading import analyze_texts
from ...pipeline.scorer import score_toxic_spans
from ..benchmark.panel import Labelled, resample

RESULT_FORMAT = 1
_PANEL_DRAWS = 200

Record = dict[str, Any]
Schema = TypeVar("Schema", bound=BaseModel)


def record_once(path: Path, identity: Record, folder: Path, measure: Callable[[], Record]) -> bool:
    """Measure and save, unless the file has this identity or another process holds the folder."""
    make_git_ignored_folder(folder)
    try:
        held = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        print(f"Skipping {path.stem}: another process is running it.")
        return False
    with held:
        # A result from before local models were hashed is taken on trust.
        unknown = {"local_models": identity.get("local_models")}
        if path.exists() and identity.items() <= (unknown | read_record(path)).items():
            print(f"Skipping {path.stem}: it is in {path.parent}.")
            return False
        print(f"Running {path.stem}.", flush=True)
        stamp = {"commit": current_commit(), "format_version": RESULT_FORMAT}
        write_json(path, measure() | identity | stamp)
    print(f"Wrote {path}.", flush=True)
    return True


class _Versioned(BaseModel):
    format_version: int


def read_record(path: Path) -> Record:
    record = read_json(path)
    version = check_file(path, _Versioned, record).format_version
    require_known_format(str(path), version, RESULT_FORMAT)
    return record


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}.") from None


def check_file(path: Path, schema: type[Schema], content: object) -> Schema:
    """Validate a file's parsed content against a schema, and raise InputError if it fails."""
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path}: bad value for {place}: {problem['msg']}.") from None


def current_commit() -> str | None:
    """Return the working folder's git commit, with "-dirty" if tracked files have changed."""
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def pack_f1s(f1s: Iterable[float]) -> str:
    """Pack each post's F1 into one line of whole percentages, for the paired bootstrap."""
    return " ".join(f"{100 * f1:.0f}" for f1 in f1s)


def unpack_f1s(packed: str) -> NDArray[np.float64]:
    return np.array(packed.split(), dtype=np.float64) / 100


def score_splits(
    nlp: Language, dev: Sequence[Post], test: Sequence[Post], key: str = SPANS_KEY
) -> Record:
    scores, f1s = score_pipeline(nlp, test, key)
    dev_scores = score_pipeline(nlp, dev, key)[0]
    return {"scores": scores, "dev_scores": dev_scores, "f1_by_post": pack_f1s(f1s)}


def score_panel(nlp: Language, panel: Mapping[str, Labelled]) -> tuple[float, str]:
    """Return the panel's mean AUC, and a string of its resampled AUCs, drawn alike in every run."""
    by_set = []
    for seed, (title, (texts, is_toxic)) in enumerate(panel.items()):
        scores = np.array([result.score for result in analyze_texts(nlp, texts, title)])
        by_set.append(resample(scores, is_toxic, seed)[: 1 + _PANEL_DRAWS, 0])
    auc, *draws = np.mean(by_set, 0).tolist()
    return auc, " ".join(f"{100 * one:.2f}" for one in draws)


def score_pipeline(
    nlp: Language, posts: Sequence[Post], key: str = SPANS_KEY
) -> tuple[dict[str, float], list[float]]:
    """Return the scores that `spacy evaluate` gives, and each post's character F1, in one pass."""
    docs = nlp.pipe(post.text for post in posts)
    examples = [Example(doc, to_doc(post, key)) for doc, post in zip(docs, posts, strict=True)]
    scores = score_toxic_spans(examples, spans_key=key)
    return {name: value for name, value in scores.items() if "per_type" not in name}, [
        score_post(read_predicted(example.predicted, key), post.ranges).f1
        for example, post in zip(examples, posts, strict=True)
    ]
