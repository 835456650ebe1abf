"""Saving a long run of training steps every few minutes, so that a stopped run can go on."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch

from ..formats.outputs import make_git_ignored_folder, replacing_file

_SECONDS_BETWEEN_SAVES = 300

Step = TypeVar("Step")


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state_dict: dict[str, Any], /) -> Any: ...


class StepSaves:
    """Periodic saves of a training loop's state, from which a stopped run can resume.

    A save is used only by a run with the same `identity`. With no folder, nothing is saved.
    """

    def __init__(
        self, folder: Path | None, identity: Iterable[bytes], parts: Sequence[Stateful]
    ) -> None:
        digest = hashlib.sha256()
        for part in identity:
            digest.update(part)
        self._path = folder and folder / f"steps-{digest.hexdigest()[:20]}.pt"
        self._parts = parts
        # The caller adds each step's loss. Resuming restores the earlier losses.
        self.losses: list[float] = []

    def remaining(self, steps: Iterable[Step]) -> Iterator[Step]:
        """Restore the parts, and yield the steps that the save had not reached."""
        self._restore()
        saved_at = time.monotonic()
        for step in islice(steps, len(self.losses), None):
            yield step
            if self._path and time.monotonic() - saved_at >= _SECONDS_BETWEEN_SAVES:
                self._save(self._path)
                saved_at = time.monotonic()

    def discard(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)

    def _restore(self) -> None:
        if self._path and self._path.exists():
            saved = torch.load(self._path, map_location="cpu", weights_only=True)
            for part, state in zip(self._parts, saved["parts"], strict=True):
                part.load_state_dict(state)
            self.losses = saved["losses"]
            torch.set_rng_state(saved["random"])

    def _save(self, path: Path) -> None:
        make_git_ignored_folder(path.parent)
        parts = [part.state_dict() for part in self._parts]
        state = {"parts": parts, "losses": self.losses, "random": torch.get_rng_state()}
        with replacing_file(path) as draft, draft.open("wb") as file:
            torch.save(state, file)


def discard_step_saves(folder: Path) -> None:
    for path in folder.glob("steps-*.pt"):
        path.unlink()
