"""Scoring a file's rows as they are read."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..core.offsets import Range
from ..core.progress import progress_bar
from ..core.results import Result
from ..formats.comment_files import CommentFile
from ..formats.records import Record
from .routing import Router
from .statuses import check_text

# With this many characters a batch is full, however few its rows.
_BATCH_CHARACTERS = 500_000
_TEXT_TYPES = (str, int, float)


class ScoredRow(NamedTuple):
    """The cells of several keys are one text, with line breaks between them."""

    record: Record
    text_keys: Sequence[str]
    result: Result

    @property
    def cell_ranges(self) -> dict[str, Range]:
        """Where each key's cell is in the text."""
        ranges, start = {}, 0
        for key, text in _read_texts(self.record, self.text_keys).items():
            ranges[key] = start, start + len(text)
            start += len(text) + 1
        return ranges


def score_rows(router: Router, file: CommentFile, *, is_quiet: bool = False) -> Iterator[ScoredRow]:
    nlp = router.nlp
    rows = (check_row(record, file.text_keys, nlp.max_length) for record in file.records)
    # The rows are not counted beforehand, so progress goes by the bytes read.
    size = os.fstat(file.stream.fileno()).st_size if file.is_streamed else None
    with progress_bar("Scanning", size, "bytes" if size else "rows", is_quiet=is_quiet) as bar:
        for batch in _batches(rows, nlp.batch_size, file.is_idle):
            results = router.score([row.result for row in batch])
            for row, result in zip(batch, results, strict=True):
                yield ScoredRow(*row[:2], result)
            bar.update(file.stream.tell() - bar.n if size else len(batch))


def check_row(record: Record, text_keys: Sequence[str], max_length: int) -> ScoredRow:
    texts = _read_texts(record, text_keys)
    text = "\n".join(texts.values())
    if record.unread:
        return ScoredRow(record, text_keys, Result(text, "malformed"))
    if not texts or any(record.get(key) is not None for key in text_keys if key not in texts):
        return ScoredRow(record, text_keys, Result(text, "no_text"))
    return ScoredRow(record, text_keys, check_text(text, max_length))


def _read_texts(record: Record, keys: Sequence[str]) -> dict[str, str]:
    return {key: str(cell) for key in keys if type(cell := record.get(key)) in _TEXT_TYPES}


def _batches(
    rows: Iterable[ScoredRow], size: int, is_idle: Callable[[], bool]
) -> Iterator[list[ScoredRow]]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += len(row.result.text)
        if len(batch) >= size or characters >= _BATCH_CHARACTERS or is_idle():
            yield batch
            batch, characters = [], 0
    yield batch
