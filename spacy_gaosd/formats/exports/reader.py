"""From an export's rows to posts. Work that nobody did or accepted never becomes gold."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

from ...core.errors import InputError, require_choice
from ...core.offsets import merge_ranges
from ...core.posts import Mark, Post, is_toxic, labelled_comment, majority_ranges
from ..corpus import require_length
from ..inputs import reading_text
from ..json_values import read_json_values
from ..tables import list_names
from . import doccano, label_studio, prodigy
from .offsets import CODE_POINTS, UNITS, UTF_16, locate
from .scheme import LabelScheme
from .tasks import Answer, Task

_ADDRESS = re.compile(r"(?:(?:https?|s3|gs|azure-blob)://|/data/(?:upload|local-files)/)\S+")
_MAY_BE_UNREAD = (
    "documents with no span taken as clean. Doccano's export cannot tell those from unread "
    "ones: export only confirmed documents, or give --skip-unmarked"
)


class ExportReader:
    """Reads a labelling tool's export as posts, and counts what it skips and repairs.

    Without `labels`, every span is kept.
    """

    def __init__(
        self, labels: Sequence[str], text_key: str | None, unit: str | None, skip_unmarked: bool
    ) -> None:
        if unit:
            require_choice("--offset-unit", unit, UNITS)
        self._labels = labels
        self._text_key, self._unit, self._skip_unmarked = text_key, unit, skip_unmarked
        self.notes: Counter[str] = Counter()
        self.tools: Counter[str] = Counter()

    def read(self, path: Path, encoding: str) -> Iterator[Post]:
        tasks = self._read_tasks(path, encoding)
        if tasks and all(_ADDRESS.fullmatch(task.text) for _, task in tasks):
            raise InputError(
                f"{path} has only the addresses of its texts, such as {tasks[0][1].text[:60]!r}. "
                "Import the texts themselves, or name their field with --text-key."
            )
        answers = [answer for _, task in tasks for answer in task.answers]
        scheme = LabelScheme(path, answers, self._labels)
        for place, task in tasks:
            with _naming(place):
                post = self._to_post(task, scheme)
            if post:
                yield post

    def _read_tasks(self, path: Path, encoding: str) -> list[tuple[str, Task]]:
        """Return each task, with its raters' answers merged, and its place for messages."""
        tasks: dict[Hashable, tuple[str, Task]] = {}
        with path.open("rb") as file, reading_text(file, str(path), encoding) as lines:
            for number, row in enumerate(read_json_values(lines, str(path)), start=1):
                has_id = isinstance(row, dict) and "id" in row
                place = f"{path}, task {ascii(row['id'])[:40] if has_id else number}"
                with _naming(place):
                    task = self._read_task(row)
                    require_length("its text", task.text)
                    self.tools[task.tool] += 1
                    key = number if task.identity is None else (task.identity, task.text)
                    if task.skipped:
                        self.notes[task.skipped] += 1
                    else:
                        _, merged = tasks.setdefault(key, (place, task._replace(answers=[])))
                        merged.answers.extend(task.answers)
        return list(tasks.values())

    def _read_task(self, row: Any) -> Task:
        fields = list(row) if isinstance(row, dict) else []
        if "data" in fields and isinstance(row["data"], dict):
            return label_studio.read_task(row, self._text_key)
        if "annotation_id" in fields:
            return label_studio.read_minimal_task(row, self._text_key)
        has_list = any(isinstance(row[name], list) for name in doccano.LISTS if name in fields)
        if has_list and not {"spans", "_input_hash"} & {*fields}:
            return doccano.read_task(row, self._text_key)
        if {"answer", "spans", "_input_hash"} & {*fields} or fields == ["text"]:
            return prodigy.read_task(row, self._text_key)
        raise InputError(
            "this is not an export of Prodigy, Doccano or Label Studio. "
            f"Its fields are {list_names(fields)}."
        )

    def _to_post(self, task: Task, scheme: LabelScheme) -> Post | None:
        """Combine the raters' answers into one post, or return None if none is usable."""
        ratings, votes, reason = [], [], ""
        for answer in task.answers:
            marks, vote = tuple(self._keep(task, answer, scheme)), scheme.vote(answer)
            if vote is None and not answer.spans:
                if reason := scheme.reason_to_skip(answer, self._skip_unmarked):
                    continue
                self.notes[_MAY_BE_UNREAD] += task.tool == doccano.TOOL
            votes.append(bool(marks) if vote is None else vote)
            if marks or not vote:
                ratings.append(marks)
        if not votes:
            self.notes[reason] += 1
            return None
        has_label = any(scheme.vote(answer) is not None for answer in task.answers)
        toxicity = fmean(votes) if has_label else None
        if toxicity is not None and not any(ratings):
            return labelled_comment(task.text, toxicity)
        if len(ratings) == 1:
            return Post(task.text, merge_ranges(mark[:2] for mark in ratings[0]), (), toxicity)
        ranges = majority_ranges(ratings, with_ties=True)
        is_marked = bool(ranges) or not is_toxic(toxicity or 0)
        return Post(task.text, ranges, tuple(ratings), toxicity, is_marked)

    def _keep(self, task: Task, answer: Answer, scheme: LabelScheme) -> Iterator[Mark]:
        usual = UTF_16 if task.tool == doccano.TOOL else CODE_POINTS
        for span in answer.spans:
            # A stored copy of the span's text can show that the offsets are a browser's UTF-16.
            units = [self._unit] if self._unit else [usual, *[UTF_16] * (span.copy is not None)]
            (start, end), unit = locate(task.text, span, units)
            self.notes[f"spans moved from {unit.replace('utf', 'UTF')} offsets"] += end != span.end
            if not scheme.keeps(span):
                self.notes["spans skipped for their label"] += 1
            elif start == end:
                self.notes["empty spans skipped"] += 1
            else:
                yield Mark(start, end, "")


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{place}: a field is missing or malformed ({error!r}).") from None
