"""Files of a teacher's labels. They hold no text, and are small enough to keep in git."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...core.errors import loading
from ...core.posts import Post
from ...core.ragged import to_cuts
from ...formats.outputs import replacing_file
from .lessons import Lesson

# It is part of each file's name, so labels in another format are made again.
_FORMAT = 1
# Values are rounded to these steps, which are finer than a student can follow.
_LOGIT_STEP, _MARK_STEP, _TYPE_STEP = 0.1, 0.025, 0.125


def name_labels(teacher: bytes, posts: Sequence[Post], sentences: Sequence[str]) -> str:
    """Return a file name that changes with the teacher, the sentences and people's labels."""
    labels = [(one.toxicity, sorted(one.cats.items()), one.opinions) for one in posts]
    digest = hashlib.sha256(teacher + ascii((_FORMAT, sentences, labels)).encode())
    return f"{digest.hexdigest()[:16]}.npz"


def write_labels(path: Path, lessons: Sequence[Lesson]) -> None:
    logits = np.array([one.logits for one in lessons], float)
    words = np.concatenate([one.words for one in lessons]).astype(float)
    marks = np.rint(words[:, 0] / _MARK_STEP).astype(np.int8)
    with replacing_file(path) as draft, draft.open("wb") as file:
        # A column's values are alike, so they compress better side by side.
        np.savez_compressed(
            file,
            logits=np.rint(logits.T / _LOGIT_STEP).clip(-127, 127).astype(np.int8, order="C"),
            lengths=[len(one.words) for one in lessons],
            marks=marks,
            # A word that is not marked needs no type.
            types=np.rint(words[marks > 0, 1:].T / _TYPE_STEP).astype(np.int8, order="C"),
        )


def read_labels(path: Path, sentences: Sequence[str]) -> list[Lesson]:
    """Return the lessons that were written to `path`, given their sentences."""
    with loading(f"labels {path}"), np.load(path) as file:
        logits, lengths, marks, types = map(file.get, ["logits", "lengths", "marks", "types"])
    words = np.zeros((len(marks), 1 + len(types)), np.float16)
    words[:, 0], words[marks > 0, 1:] = marks * _MARK_STEP, types.T * _TYPE_STEP
    logits = (logits.T * _LOGIT_STEP).astype(np.float16)
    return [*map(Lesson, sentences, logits, np.split(words, to_cuts(lengths)[1:-1]))]
