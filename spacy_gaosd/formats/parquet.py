"""Reading the rows of a Parquet file."""

from collections.abc import Iterator
from typing import Any

from ..core.errors import InputError

_ROWS_AT_ONCE = 1000


def read_parquet(stream: Any, name: str) -> Iterator[dict[str, Any]]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise InputError(f"Reading {name} needs pyarrow: pip install pyarrow") from None
    try:
        for batch in parquet.ParquetFile(stream).iter_batches(_ROWS_AT_ONCE):
            yield from batch.to_pylist()
    except (ArrowException, OSError):
        raise InputError(f"{name} is not a Parquet file, or it is damaged.") from None
