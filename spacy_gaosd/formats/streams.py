"""The bytes of a file of comments: from a pipe as they arrive, or out of gzip."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..core.errors import InputError
from .limits import most_unpacked, require_modest_growth

_CHUNK = 2**16


class Pipe(io.BufferedIOBase):
    """Counts lines in and out, to tell when the next read may have to wait."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._lines_at_hand = stream, 0

    @property
    def is_idle(self) -> bool:
        return self._lines_at_hand <= 0

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return self._stream.read(size)

    def read1(self, size: int = -1) -> bytes:
        """More than is asked for, if it is there, so that a quick writer gets large batches."""
        data = self._stream.read1(max(size, _CHUNK))
        self._lines_at_hand = data.count(b"\n")
        return data

    def counting(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self._lines_at_hand -= 1
            yield line


class _Gzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        with self.naming_damage():
            return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        with self.naming_damage():
            return super().read1(size)

    @contextmanager
    def naming_damage(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{self.name} is not a gzip file, or it is damaged.") from None


def unzipped(stream: Any, *, is_read_whole: bool) -> Any:
    content = _Gzip(fileobj=stream, mode="rb")
    if is_read_whole and stream.seekable():
        packed = os.fstat(stream.fileno()).st_size
        with content.naming_damage():
            # Seeking unpacks a little at a time, and stops at the end.
            require_modest_growth(content.name, packed, content.seek(most_unpacked(packed) + 1))
        content.seek(0)
    return content
