"""Finding the files in a folder, and reading their text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ..core.errors import InputError
from .limits import CHUNK, LONGEST_ROW, require_row_size


class WrongEncoding(InputError):
    pass


@contextmanager
def reading_text(
    stream: BinaryIO, name: str, encoding: str, *, has_rows: bool = False, in_chunks: bool = False
) -> Iterator[Iterator[str]]:
    """Yield the lines, with their ends as they are stored and no byte-order mark.

    With `has_rows`, a line that is too long for a row is refused before it is all in memory.
    With `in_chunks`, yield pieces of a modest size, wherever the lines end.
    """
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        lines = io.TextIOWrapper(stream, "utf-8-sig" if is_utf8 else encoding, newline="")
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}.") from None

    def decoded() -> Iterator[str]:
        read_line = partial(lines.readline, LONGEST_ROW + 1 if has_rows else -1)
        read = partial(lines.read, CHUNK) if in_chunks else read_line
        try:
            for number, line in enumerate(iter(read, ""), start=1):
                if has_rows:
                    require_row_size(name, "line", number, len(line))
                yield line
        except UnicodeError as error:
            is_cut = str(error).endswith(("unexpected end of data", "truncated data"))
            cut = "is cut off in the middle of a character, or " if is_cut else ""
            raise WrongEncoding(
                f"{name} {cut}is not {encoding} text. Give its encoding with --encoding, "
                "such as cp1252 or utf-16."
            ) from None

    try:
        yield decoded()
    finally:
        lines.detach()


def list_visible_files(folder: Path) -> list[Path]:
    """List the files below a folder, sorted, except hidden ones and Excel's lock files."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
