"""Writing an analysis's table."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..data.comment_files import Record
from ..data.row_writers import writing_rows


def write_csv(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> None:
    with writing_rows(path, header) as write:
        for number, row in enumerate(rows, start=1):
            write(Record(number, header, list(row)))
