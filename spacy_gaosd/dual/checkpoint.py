"""A run's folder: what is saved after each epoch, so that a killed run can go on."""

import hashlib
import json
import pickle
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

import torch
from filelock import FileLock, Timeout
from spacy.language import Language

from ..errors import InputError, require_known_format
from ..files import make_git_ignored_folder, replacing_file, replacing_pipeline, write_json
from .history import Epoch, FineTuning, History
from .settings import RunSettings
from .splits import Splits

CHECKPOINT_FORMAT = 1


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state_dict: dict[str, Any], /) -> Any: ...


def name_run(settings: RunSettings, splits: Splits) -> str:
    """The same settings and posts give the same name. Any others get a folder of their own."""
    blocks = [block.model_dump(exclude_unset=True) for block in (settings.generator, settings.dual)]
    # A setting that is not used must not rename the runs that were saved before it existed.
    extra = {name: one if one.self_labelled else one[:2] for name, one in splits.extra.items()}
    posts = [splits.originals, splits.dev, splits.off_limits, extra]
    identity = json.dumps([settings.pipeline, blocks, posts], sort_keys=True)
    digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
    return f"{Path(settings.profile).name}-seed{settings.training.seed}-{digest}"


class Checkpoint:
    """One file holds all the state, so one rename commits an epoch."""

    def __init__(self, folder: Path, parts: dict[str, Stateful]) -> None:
        self._folder = folder
        self._file = folder / "checkpoint.pt"
        self._parts = parts

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Wait for any other process. Killing `spacy project run` leaves its child training."""
        make_git_ignored_folder(self._folder)
        lock = FileLock(self._folder / "lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            print(f"Another process is training {self._folder}. Waiting for it to end.", flush=True)
            held = lock.acquire()
        with held:
            yield

    def restore(self) -> History | None:
        """Load the parts' saved state, if there is any."""
        if not self._file.exists():
            return None
        try:
            saved = torch.load(self._file, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise InputError(
                f"{self._file} is damaged. Delete {self._folder} to train from the start."
            ) from None
        require_known_format(str(self._file), saved["format_version"], CHECKPOINT_FORMAT)
        for name, part in self._parts.items():
            part.load_state_dict(saved["parts"][name])
        history = saved["history"]
        epochs = [Epoch(**epoch) for epoch in history["epochs"]]
        return History(FineTuning(**history["fine_tuning"]), epochs, history["keep_last"])

    def save(self, history: History, nlp: Language) -> None:
        # The earlier best pipeline stays until the checkpoint that names the new one is in place.
        if history.epochs and history.best is history.epochs[-1]:
            with replacing_pipeline(self.best_pipeline(history)) as draft:
                nlp.to_disk(draft)
        state = {
            "format_version": CHECKPOINT_FORMAT,
            "history": asdict(history),
            "parts": {name: part.state_dict() for name, part in self._parts.items()},
        }
        with replacing_file(self._file) as draft, draft.open("wb") as file:
            torch.save(state, file)
        write_json(self._folder / "history.json", asdict(history))
        for pipeline in self._folder.glob("model-epoch-*"):
            if not history.epochs or pipeline != self.best_pipeline(history):
                shutil.rmtree(pipeline)

    def best_pipeline(self, history: History) -> Path:
        return self._folder / f"model-epoch-{history.best.epoch:02}"
