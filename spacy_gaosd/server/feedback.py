"""Moderators' corrections, as rows that `gaosd calibrate` reads."""

import errno
import json
import os
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ..core.errors import InputError

if sys.platform != "win32":
    import fcntl


class FeedbackFile:
    """A JSON Lines file that several workers can append to."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl":
            raise InputError(f"Feedback is written as JSON lines, so {path} must end in .jsonl.")
        self._path = path
        self._append(b"")

    def add(self, row: Mapping[str, object]) -> None:
        """Append the whole row, or raise an OSError and write none of it."""
        self._append(f"{json.dumps(row)}\n".encode())

    def _append(self, data: bytes) -> None:
        """Append bytes, opening the file anew so that it can be moved while the server runs."""
        with open(self._path, "a+b", 0, opener=partial(os.open, mode=0o600)) as file:
            if sys.platform != "win32":
                # Otherwise taking back half a row could take another worker's row with it.
                fcntl.flock(file, fcntl.LOCK_EX)
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 1))
            # A crash or an editor can leave the last line open.
            if data and file.read(1) not in (b"", b"\n"):
                data = b"\n" + data
            if file.write(data) < len(data):
                file.truncate(size)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._path))
