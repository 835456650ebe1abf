"""Scoring a file's rows as they are read."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.language import Language

from ..core.offsets import Range
from ..core.progress import progress_bar
from ..core.results import Result
from ..formats.comment_files import CommentFile
from ..formats.records import Record, Steps
from ..formats.threads import find_replies
from .routing import Router
from .statuses import check_text
from .workers import Scorer, in_this_process

# With this many characters a batch is full, however few its rows.
_BATCH_CHARACTERS = 500_000
_TEXT_TYPES = (str, int, float)


class ScoredRow(NamedTuple):
    """A row with its result. The text is the cells at `text_keys`, joined by line breaks."""

    record: Record
    text_keys: Sequence[str]
    result: Result
    replies: Sequence["ScoredRow"] = ()  # At any depth, in one list.
    steps: Steps = ()  # To a reply, from the row that it is in.

    @property
    def comments(self) -> list["ScoredRow"]:
        return [self, *self.replies]

    @property
    def cell_ranges(self) -> dict[str, Range]:
        """Where each key's cell is in the text."""
        ranges, start = {}, 0
        for key, text in _read_texts(self.record, self.text_keys).items():
            ranges[key] = start, start + len(text)
            start += len(text) + 1
        return ranges


def score_rows(
    router: Router, file: CommentFile, *, is_quiet: bool = False, with_replies: bool = True
) -> Iterator[ScoredRow]:
    """Yield each row of the file with its result, scored by `router` in this process."""
    batches = read_batches(router.nlp, file, is_quiet=is_quiet, with_replies=with_replies)
    return score_batches(in_this_process(router), batches)


def read_batches(
    nlp: Language, file: CommentFile, *, is_quiet: bool = False, with_replies: bool = True
) -> Iterator[list[ScoredRow]]:
    """Yield the file's rows in batches that suit the pipeline, with a status but no scores yet."""
    check = _check_thread if with_replies else check_row
    rows = (check(record, file.text_keys, nlp.max_length) for record in file.records)
    # The rows are not counted beforehand, so progress goes by the bytes read.
    size = os.fstat(file.stream.fileno()).st_size if file.is_streamed else None
    with progress_bar("Scanning", size, "bytes" if size else "rows", is_quiet=is_quiet) as bar:
        for batch in in_batches(rows, nlp.batch_size, file.is_idle):
            yield batch
            bar.update(file.stream.tell() - bar.n if size else len(batch))


def score_batches(
    scorer: Scorer,
    batches: Iterable[list[ScoredRow]],
    is_awaited: Callable[[], bool] = lambda: False,
) -> Iterator[ScoredRow]:
    """Yield the batches' rows in order, with their results.

    Args:
        scorer: What scores them.
        batches: From `read_batches`. Only a few are in memory at once.
        is_awaited: Whether to finish those that were started before reading another.
    """
    started: deque[tuple[list[ScoredRow], Callable[[], list[Result]]]] = deque()

    def finish(leaving: int) -> Iterator[ScoredRow]:
        while len(started) > leaving:
            batch, wait = started.popleft()
            results = iter(wait())
            for row in batch:
                result = next(results)
                replies = [one._replace(result=next(results)) for one in row.replies]
                yield ScoredRow(row.record, row.text_keys, result, replies)

    for batch in batches:
        checked = [one.result for row in batch for one in row.comments]
        started.append((batch, scorer.start(checked)))
        yield from finish(0 if is_awaited() else scorer.ahead)
    yield from finish(0)


def check_row(record: Record, text_keys: Sequence[str], max_length: int) -> ScoredRow:
    """Return the row with its text and a status that says whether it can be scored."""
    texts = _read_texts(record, text_keys)
    text = "\n".join(texts.values())
    if record.unread:
        return ScoredRow(record, text_keys, Result(text, "malformed"))
    if not texts or any(record.get(key) is not None for key in text_keys if key not in texts):
        return ScoredRow(record, text_keys, Result(text, "no_text"))
    return ScoredRow(record, text_keys, check_text(text, max_length))


def _check_thread(record: Record, text_keys: Sequence[str], max_length: int) -> ScoredRow:
    row = check_row(record, text_keys, max_length)
    replies = [
        check_row(reply.record, reply.text_keys, max_length)._replace(steps=reply.steps)
        for reply in find_replies(record, text_keys)
    ]
    return row._replace(replies=replies) if replies else row


def _read_texts(record: Record, keys: Sequence[str]) -> dict[str, str]:
    return {key: str(cell) for key in keys if type(cell := record.get(key)) in _TEXT_TYPES}


def in_batches(
    rows: Iterable[ScoredRow], size: int, is_idle: Callable[[], bool] = lambda: False
) -> Iterator[list[ScoredRow]]:
    """Yield batches of up to `size` rows, ending one early if it is large or input is idle."""
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += row.record.size
        if len(batch) >= size or characters >= _BATCH_CHARACTERS or is_idle():
            yield batch
            batch, characters = [], 0
    yield batch
