"""Reading the rows of a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ..core.errors import InputError
from .limits import CHUNK, require_modest_growth
from .records import unique_keys

# Few, as a huge cell that is stored once can be repeated in every row.
_ROWS_AT_ONCE = 16


class FineTime(str):
    """A time as text, because it has nanoseconds and Python's own types do not."""

    nanoseconds: int


def require_pyarrow(name: object) -> None:
    """Refuse the file if pyarrow is missing, as it is in the light install."""
    if not find_spec("pyarrow"):
        raise InputError(f"{name} needs pyarrow: pip install pyarrow")


def read_parquet(stream: Any, name: str) -> tuple[Any, Iterator[dict[str, Any]]]:
    """Return the file's Arrow schema, and its rows, which are read as they are asked for."""
    require_pyarrow(name)
    from pyarrow import parquet

    with _naming_damage(name):
        # Without a buffer's size, it reads a whole group of rows, which may be the whole file.
        file = parquet.ParquetFile(
            stream, buffer_size=CHUNK, pre_buffer=False, page_checksum_verification=True
        )
        schema = file.schema_arrow
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        for column in map(group.column, range(group.num_columns)):
            sizes = column.total_compressed_size, column.total_uncompressed_size
            require_modest_growth(name, *sizes)

    names = unique_keys(schema.names)

    def rows() -> Iterator[dict[str, Any]]:
        with _naming_damage(name):
            for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                columns = map(_list_cells, batch.columns)
                for cells in zip(*columns, strict=True):
                    yield dict(zip(names, cells, strict=True))

    return (schema if names == schema.names else None), rows()


def join_schemas(schemas: Sequence[Any]) -> Any:
    """Return a schema that holds the rows of all these, or None if there is no such schema."""
    if any(schema is None for schema in schemas):
        return None
    import pyarrow

    try:
        return pyarrow.unify_schemas(schemas, promote_options="permissive")
    except pyarrow.ArrowException:
        return None


def _list_cells(column: Any) -> list[Any]:
    if getattr(column.type, "unit", None) != "ns":
        return column.to_pylist()
    cells = []
    for value in column:
        if value.is_valid and value.value % 1000:
            cells.append(FineTime(value.cast("string").as_py()))
            cells[-1].nanoseconds = value.value
        else:
            cells.append(value.as_py())
    return cells


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError, UnicodeError):
        raise InputError(f"{name} is not a Parquet file, or it is damaged or cut off.") from None
    except (ValueError, OverflowError) as error:
        # Such as a date after the year 9999.
        raise InputError(f"{name} has a value that cannot be read: {error}") from None
