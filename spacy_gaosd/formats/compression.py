"""Files that are packed with gzip or Zstandard, read and written as streams."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..core.errors import InputError
from .limits import most_unpacked, require_modest_growth

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP, ZSTANDARD = ".gz", ".zst"
_NAMES = {GZIP: "gzip", ZSTANDARD: "Zstandard"}
_SIGNS_OF_DAMAGE = (gzip.BadGzipFile, zlib.error, zstd.ZstdError)
# Reddit's dumps are made with `zstd --long=31`, which is over the library's default limit.
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_BYTES_TO_CHECK = 100_000_000


def split_suffixes(name: str) -> tuple[str, str]:
    """Return the suffix of a file's format and that of its compression. Either may be empty."""
    path = Path(name.lower())
    return (Path(path.stem).suffix, path.suffix) if path.suffix in _NAMES else (path.suffix, "")


@contextmanager
def unpacking(stream: BinaryIO, name: str, *, is_read_whole: bool) -> Iterator[Any]:
    """Yield the content of a packed file, and turn any damage into one message.

    Args:
        stream: The packed bytes.
        name: The file's name, whose suffix tells the compression.
        is_read_whole: Whether to refuse a file that would unpack to a huge size.
    """
    suffix = split_suffixes(name)[1]
    content = gzip.open(stream) if suffix == GZIP else zstd.open(stream, options=_LONG_WINDOW)  # noqa: SIM115
    try:
        if is_read_whole and stream.seekable():
            packed = os.fstat(stream.fileno()).st_size
            # Seeking unpacks a little at a time, and stops at the end.
            require_modest_growth(name, packed, content.seek(most_unpacked(packed) + 1))
            content.seek(0)
        try:
            yield content
        except InputError:
            # Damage can look like a bad row or a wrong encoding until the checksum is reached.
            if stream.seekable():
                content.seek(_BYTES_TO_CHECK, os.SEEK_CUR)
            raise
    except (EOFError, *_SIGNS_OF_DAMAGE) as error:
        cause = ": it is cut off before its end" if isinstance(error, EOFError) else ""
        message = f"{name} is not a {_NAMES[suffix]} file, or it is damaged{cause}."
        raise InputError(message) from None
    finally:
        content.close()


def packing(file: Any, suffix: str) -> Any:
    """Return a file that packs what is written to it into `file`, or `file` if `suffix` is ""."""
    if suffix == GZIP:
        # With no name or time in it, the same rows give the same bytes.
        return gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
    if suffix == ZSTANDARD:
        return zstd.open(file, "wb", options={zstd.CompressionParameter.checksum_flag: 1})
    return file
