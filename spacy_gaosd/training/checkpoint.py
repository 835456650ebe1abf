"""A run's folder: what is saved after each epoch, so that a killed run can go on."""

import hashlib
import json
import pickle
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from spacy.language import Language

from ..core.errors import InputError, require_known_format
from ..core.posts import Post
from ..formats.inputs import list_visible_files
from ..formats.outputs import (
    make_git_ignored_folder,
    remove_drafts,
    replacing_file,
    save_pipeline,
    write_json,
)
from .history import Epoch, FineTuning, History
from .resuming import Stateful, discard_step_saves
from .settings import RunSettings
from .splits import Splits

CHECKPOINT_FORMAT = 1


def name_run(settings: RunSettings, splits: Splits, models: Sequence[str] = ()) -> str:
    """Return the name of a run's folder, with a hash of its settings, posts and `models`."""
    blocks = [block.model_dump(exclude_unset=True) for block in (settings.generator, settings.dual)]
    # Unused fields stay out of the hash, so that runs saved without them keep their names.
    uses_cats = "comment_labels" in json.dumps(settings.pipeline)

    def used(posts: Sequence[Post]) -> list[tuple]:
        return [post if uses_cats else post[:-1] for post in posts]

    extra = {
        name: [used(one.posts), *one[1 : 2 + one.self_labelled]]
        for name, one in splits.extra.items()
    }
    posts = [*map(used, splits[:3]), extra]
    identity = json.dumps([settings.pipeline, blocks, posts, *models], sort_keys=True)
    digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
    return f"{Path(settings.profile).name}-seed{settings.training.seed}-{digest}"


def hash_local_models(names: Iterable[str]) -> list[str]:
    """Hash the files of each model that is a local folder, as its path does not identify it."""
    digests = []
    for folder in [Path(name) for name in names if name and Path(name).is_dir()]:
        for path in list_visible_files(folder):
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests


class Checkpoint:
    """A run's saved state. It is all in one file, so that one rename commits an epoch."""

    def __init__(self, folder: Path, parts: dict[str, Stateful]) -> None:
        self.folder = folder
        self._file = folder / "checkpoint.pt"
        self._parts = parts

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock the run's folder, after waiting for any other process that holds it."""
        # Killing `spacy project run` leaves its child training.
        make_git_ignored_folder(self.folder)
        lock = FileLock(self.folder / "lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            print(f"Another process is training {self.folder}. Waiting for it to end.", flush=True)
            held = lock.acquire()
        with held:
            remove_drafts(self.folder)
            yield

    def restore(self) -> History | None:
        """Load the parts' saved state and return the history, or None if nothing is saved."""
        if not self._file.exists():
            return None
        try:
            saved = torch.load(self._file, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise InputError(
                f"{self._file} is damaged. Delete {self.folder} to train from the start."
            ) from None
        require_known_format(str(self._file), saved["format_version"], CHECKPOINT_FORMAT)
        for name, part in self._parts.items():
            part.load_state_dict(saved["parts"][name])
        history = saved["history"]
        epochs = [Epoch(**epoch) for epoch in history["epochs"]]
        return History(
            **history | {"fine_tuning": FineTuning(**history["fine_tuning"]), "epochs": epochs}
        )

    def save(self, history: History, nlp: Language) -> None:
        """Save the parts and the history, and the pipeline too if the last epoch is the best."""
        # The earlier best pipeline stays until the checkpoint that names the new one is in place.
        if history.epochs and history.best is history.epochs[-1]:
            save_pipeline(nlp, self.best_pipeline(history))
        state = {
            "format_version": CHECKPOINT_FORMAT,
            "history": asdict(history),
            "parts": {name: part.state_dict() for name, part in self._parts.items()},
        }
        with replacing_file(self._file) as draft, draft.open("wb") as file:
            torch.save(state, file)
        discard_step_saves(self.folder)
        write_json(self.folder / "history.json", asdict(history))
        for pipeline in self.folder.glob("model-epoch-*"):
            if not history.epochs or pipeline != self.best_pipeline(history):
                shutil.rmtree(pipeline)

    def best_pipeline(self, history: History) -> Path:
        return self.folder / f"model-epoch-{history.best.epoch:02}"
