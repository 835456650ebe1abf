"""The bytes of a pipe, as they arrive."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from .limits import CHUNK


class Pipe(io.BufferedIOBase):
    """A pipe that counts the lines received and used, to tell when a read may have to wait."""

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
        """Read what has arrived, even beyond `size`, so that a quick writer gets large batches."""
        data = self._stream.read1(max(size, CHUNK))
        self._lines_at_hand = data.count(b"\n")
        return data

    def counting(self, lines: Iterable[str]) -> Iterator[str]:
        """Yield the lines, counting each as used."""
        for line in lines:
            self._lines_at_hand -= 1
            yield line
