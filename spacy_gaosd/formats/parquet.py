"""Reading the rows of a Parquet file."""

from collections.abc import Iterator
from typing import Any

from ..core.errors import InputError
from .limits import require_modest_growth

# Few, as a huge cell that is stored once can be repeated in every row.
_ROWS_AT_ONCE = 16


def read_parquet(stream: Any, name: str) -> Iterator[dict[str, Any]]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise InputError(f"Reading {name} needs pyarrow: pip install pyarrow") from None
    try:
        file = parquet.ParquetFile(stream)
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            for column in map(group.column, range(group.num_columns)):
                sizes = column.total_compressed_size, column.total_uncompressed_size
                require_modest_growth(name, *sizes)
        for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            yield from batch.to_pylist()
    except (ArrowException, OSError):
        raise InputError(f"{name} is not a Parquet file, or it is damaged.") from None
