"""Scoring a file's rows as they are read."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.language import Language

from ..core.progress import progress_bar
from ..core.results import Result
from ..formats.comment_files import CommentFile, Record
from .statuses import check_text, score_checked

# With this many characters a batch is full, however few its rows.
_BATCH_CHARACTERS = 500_000


class ScoredRow(NamedTuple):
    record: Record
    text_key: str
    result: Result


def score_rows(nlp: Language, file: CommentFile, *, is_quiet: bool = False) -> Iterator[ScoredRow]:
    rows = (_check(record, file.text_key, nlp.max_length) for record in file.records)
    # The rows are not counted beforehand, so progress goes by the bytes read.
    size = os.fstat(file.stream.fileno()).st_size if file.is_streamed else None
    with progress_bar("Scanning", size, "bytes" if size else "rows", is_quiet=is_quiet) as bar:
        for batch in _batches(rows, nlp.batch_size):
            results = score_checked(nlp, [row.result for row in batch])
            for row, result in zip(batch, results, strict=True):
                yield ScoredRow(*row[:2], result)
            bar.update(file.stream.tell() - bar.n if size else len(batch))


def _check(record: Record, text_key: str, max_length: int) -> ScoredRow:
    cell = record.get(text_key)
    is_text = type(cell) in (str, int, float)
    text = str(cell) if is_text else ""
    if record.unread or not is_text:
        return ScoredRow(
            record, text_key, Result(text, "malformed" if record.unread else "no_text")
        )
    return ScoredRow(record, text_key, check_text(text, max_length))


def _batches(rows: Iterable[ScoredRow], size: int) -> Iterator[list[ScoredRow]]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += len(row.result.text)
        if len(batch) >= size or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    yield batch
