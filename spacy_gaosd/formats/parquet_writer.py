"""Writing Parquet, whose columns each need one type, from rows that may differ."""

import pickle
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import parquet

from ..core.errors import InputError
from .column_types import Shape, arrow_type, fitted, widened
from .compression import zstd
from .parquet import FineTime

# A group of rows is in memory at once, and ends at either of these.
_GROUP_ROWS, _GROUP_CHARACTERS = 5_000, 8_000_000

Cells = dict[str, Any]


@contextmanager
def writing_parquet(
    path: Path, header: Sequence[str] | None, schema: Any, examples: Mapping[str, Any]
) -> Iterator[Callable[[Cells, int], None]]:
    """Yield a function that takes a row's cells and their size in characters.

    The rows wait on disk until the block ends, as the last may bring a new column or type.
    The arguments are those of `writing_rows`.
    """
    known = {field.name: field for field in schema or []}
    shapes: dict[str, Shape] = dict.fromkeys([*known, *(header or [])])
    group: list[Cells] = []
    groups = characters = 0
    with tempfile.TemporaryFile(dir=path.parent) as waiting:

        def put_aside() -> None:
            nonlocal groups, characters
            pickle.dump(zstd.compress(pickle.dumps(group), 1), waiting)
            group.clear()
            groups, characters = groups + 1, 0

        def add(cells: Cells, size: int) -> None:
            nonlocal characters
            for name, field in known.items():
                # A reply need not have the columns of its row.
                if not field.nullable and cells.get(name) is None:
                    known[name] = field.with_nullable(True)
            for name, cell in cells.items():
                shapes[name] = None if name in known else widened(shapes.get(name), cell)
            group.append(cells)
            characters += size
            if len(group) >= _GROUP_ROWS or characters >= _GROUP_CHARACTERS:
                put_aside()

        yield add
        if group:
            put_aside()
        for name, example in examples.items():
            shapes[name] = widened(shapes.get(name), example)
        fields = [
            known.get(name) or pyarrow.field(fitted(str, name), arrow_type(shape))
            for name, shape in shapes.items()
        ]
        whole = pyarrow.schema(fields, schema and schema.metadata)
        waiting.seek(0)
        with parquet.ParquetWriter(
            path, whole, compression="zstd", write_page_checksum=True
        ) as writer:
            for _ in range(groups):
                rows = pickle.loads(zstd.decompress(pickle.load(waiting)))
                columns = [
                    _to_array([fitted(shape, row.get(name)) for row in rows], field)
                    for (name, shape), field in zip(shapes.items(), fields, strict=True)
                ]
                writer.write_table(pyarrow.Table.from_arrays(columns, schema=whole))


def _to_array(cells: Sequence[Any], field: Any) -> Any:
    if getattr(field.type, "unit", None) == "ns":
        cells = [cell.nanoseconds if isinstance(cell, FineTime) else cell for cell in cells]
    try:
        return pyarrow.array(cells, field.type)
    except (pyarrow.ArrowException, ValueError, TypeError, OverflowError):
        raise InputError(
            f"The column {field.name!r} has a value that does not fit its Parquet type, "
            f"{field.type}. Write .jsonl, which takes any value."
        ) from None
