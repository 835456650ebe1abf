"""Moderators' corrections, as rows that `gaosd calibrate` reads."""

import json
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ..core.errors import InputError


class FeedbackFile:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl":
            raise InputError(f"Feedback is written as JSON lines, so {path} must end in .jsonl.")
        self._path = path
        self._append(b"")

    def add(self, row: Mapping[str, object]) -> None:
        self._append(f"{json.dumps(row)}\n".encode())

    def _append(self, data: bytes) -> None:
        """In one write, so that workers' rows do not mix. The file can be moved at any time."""
        with open(self._path, "ab", 0, opener=partial(os.open, mode=0o600)) as file:
            file.write(data)
