"""The JSON exports of Prodigy, Doccano and Label Studio, told apart by their fields."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.offsets import merge_ranges
from ..core.posts import Mark, Post, majority_ranges
from .comment_files import TEXT_NAMES, matching_names
from .corpus import require_length
from .files import reading_text
from .tables import list_names

_SPACE = re.compile(r"\s*")


class Labelled(NamedTuple):
    start: int
    end: int
    labels: Sequence[str]


class Task(NamedTuple):
    text: str
    annotations: list[list[Labelled]]  # One for each person. With none, the task is skipped.


class ExportReader:
    """Counts what it skips and repairs. Without `labels`, every span is kept."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._wanted = {label.casefold() for label in labels}
        self.labels: Counter[str] = Counter()
        self.notes: Counter[str] = Counter()
        self.tools: Counter[str] = Counter()

    def read(self, path: Path, encoding: str) -> Iterator[Post]:
        for number, row in enumerate(_read_json_values(path, encoding), start=1):
            has_id = isinstance(row, dict) and "id" in row
            place = f"{path}, task {ascii(row['id'])[:40] if has_id else number}"
            try:
                text, annotations = self._read_task(row)
                require_length("its text", text)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            except (KeyError, TypeError, AttributeError, ValueError) as error:
                raise InputError(f"{place}: a field is missing or malformed ({error!r}).") from None
            ratings = tuple(tuple(self._keep(spans)) for spans in annotations)
            if len(ratings) == 1:
                yield Post(text, merge_ranges(mark[:2] for mark in ratings[0]))
            elif ratings:
                yield Post(text, majority_ranges(ratings, with_ties=True), ratings)
        if unknown := self._wanted - {label.casefold() for label in self.labels}:
            raise InputError(
                f"No span in {path} has the label {list_names(sorted(unknown))}. "
                f"It has {list_names(list(self.labels))}."
            )

    def _keep(self, spans: list[Labelled]) -> Iterator[Mark]:
        for start, end, labels in spans:
            self.labels.update(map(str, labels))
            if self._wanted and self._wanted.isdisjoint(str(label).casefold() for label in labels):
                self.notes["spans skipped for their label"] += 1
            elif start == end:
                self.notes["empty spans skipped"] += 1
            else:
                yield Mark(start, end, "")

    def _read_task(self, row: Any) -> Task:
        fields = list(row) if isinstance(row, dict) else []
        listed = next(
            (row[name] for name in ("entities", "label", "labels") if name in fields), None
        )
        if "data" in fields and isinstance(row["data"], dict):
            tool, task = "Label Studio", self._read_label_studio(row)
        elif "annotation_id" in fields:
            results = [{"type": "labels", "value": value} for value in listed or []]
            full = {"data": row, "annotations": [{"result": results}]}
            tool, task = "Label Studio", self._read_label_studio(full)
        elif {"answer", "spans", "_input_hash"} & {*fields}:
            tool, task = "Prodigy", self._read_prodigy(row)
        elif isinstance(listed, list):
            tool, task = "Doccano", self._read_doccano(row.get("text", row.get("data")), listed)
        elif fields == ["text"]:
            tool, task = "Prodigy", self._read_prodigy(row)
        else:
            raise InputError(
                "this is not a span export of Prodigy, Doccano or Label Studio. "
                f"Its fields are {list_names(fields)}."
            )
        self.tools[tool] += 1
        return task

    def _read_prodigy(self, row: dict[str, Any]) -> Task:
        if (answer := row.get("answer", "accept")) != "accept":
            self.notes[f"rows skipped with the answer {str(answer)[:20]!r}"] += 1
            return Task("", [])
        text = _as_text(row["text"])
        spans = [
            self._checked(text, span, [span.get("label", "")]) for span in row.get("spans") or []
        ]
        return Task(text, [spans])

    def _read_doccano(self, text: Any, listed: list[Any]) -> Task:
        text, spans = _as_text(text), []
        positions = _utf16_positions(text)
        for span in listed:
            if isinstance(span, str):
                raise InputError("this Doccano export labels whole texts, and has no spans.")
            is_object = isinstance(span, dict)
            start, end, label = (
                (span["start_offset"], span["end_offset"], span["label"]) if is_object else span
            )
            if start not in positions or end not in positions or end < start:
                raise InputError(f"the span {start!r}-{end!r} is not inside the text.")
            self.notes["spans moved from UTF-16 offsets"] += positions[end] != end
            spans.append(Labelled(positions[start], positions[end], [label]))
        return Task(text, [spans])

    def _read_label_studio(self, row: dict[str, Any]) -> Task:
        done = row.get("annotations") or row.get("completions") or []
        results = [one["result"] for one in done if not one.get("was_cancelled")]
        if not results:
            self.notes["tasks skipped with no annotation"] += 1
            return Task("", [])
        texts = {name: value for name, value in row["data"].items() if isinstance(value, str)}
        name = next(iter(texts if len(texts) == 1 else matching_names(texts, TEXT_NAMES)), None)
        if name is None:
            raise InputError(f"cannot tell which of {list_names(list(texts))} is the text.")
        annotations = []
        for result in results:
            # Relations have no offsets. A choice or a note about a span repeats the span's.
            values = [
                item["value"]
                for item in result
                if "start" in item.get("value", {}) and item["type"] != "textarea"
            ]
            spans = [self._checked(texts[name], one, one.get("labels", [])) for one in values]
            labelled = {span[:2] for span in spans if span.labels}
            annotations.append([span for span in spans if span.labels or span[:2] not in labelled])
        return Task(texts[name], annotations)

    def _checked(self, text: str, span: dict[str, Any], labels: Sequence[str]) -> Labelled:
        """A span's own copy of its text shows whether a browser counted it in UTF-16."""
        start, end, copy = span["start"], span["end"], span.get("text")
        if type(start) is not int or type(end) is not int:
            offsets = f"{ascii(start)[:40]} and {ascii(end)[:40]}"
            raise InputError(f"a span's start and end must be whole numbers, not {offsets}.")

        def fits(first: int, stop: int) -> bool:
            found = text[first:stop]
            # Label Studio writes a line break in the copy as a backslash and an n.
            is_same = copy in (None, found, re.sub(r"\r?\n", r"\\n", found))
            return 0 <= first <= stop <= len(text) and is_same

        if fits(start, end):
            return Labelled(start, end, labels)
        if copy is None:
            raise InputError(f"the span {start}-{end} is not inside the text.")
        positions = _utf16_positions(text)
        if not fits(positions.get(start, -1), positions.get(end, -1)):
            raise InputError(
                f"the span {start}-{end} should be {copy[:40]!r}, but is {text[start:end][:40]!r}."
            )
        self.notes["spans moved from UTF-16 offsets"] += 1
        return Labelled(positions[start], positions[end], labels)


def _as_text(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError("it has no text.")
    return value


def _utf16_positions(text: str) -> dict[int, int]:
    """JavaScript counts an emoji as two. Map its offsets to Python's."""
    units = accumulate((1 + (character > "\uffff") for character in text), initial=0)
    return {unit: position for position, unit in enumerate(units)}


def _read_json_values(path: Path, encoding: str) -> Iterator[Any]:
    """The items of an array, or values one after another, on one line each or on many."""
    with path.open("rb") as file, reading_text(file, str(path), encoding) as lines:
        content = "".join(lines)
    decoder, position = json.JSONDecoder(), 0
    while (position := _SPACE.match(content, position).end()) < len(content):  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(content, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg}).") from None
        except RecursionError:
            raise InputError(f"{path} is nested too deeply to be an export.") from None
        yield from value if isinstance(value, list) else [value]
