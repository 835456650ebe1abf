"""Label Studio's tasks, in its JSON and its JSON-MIN."""

from collections.abc import Iterable
from typing import Any

from .tasks import Answer, Span, Task, find_text

TOOL = "Label Studio"
_UNANSWERED = Task(TOOL, skipped="tasks skipped with no annotation")
_BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}


def read_task(row: dict[str, Any], text_key: str | None) -> Task:
    """Read one task of the full JSON export, with an answer for each finished annotation."""
    done = row.get("annotations") or row.get("completions") or []
    answers = [
        _read_answer(
            (item.get("from_name", ""), item.get("value", {}))
            for item in one["result"]
            if item["type"] != "textarea"
        )
        for one in done
        if not (one.get("was_cancelled") or one.get("skipped"))
    ]
    return Task(TOOL, find_text(row["data"], text_key), answers) if answers else _UNANSWERED


def read_minimal_task(row: dict[str, Any], text_key: str | None) -> Task:
    """Read one row of JSON-MIN: a single annotation, whose fields are mixed with the task's."""
    if row["annotation_id"] in (None, ""):
        return _UNANSWERED
    fields = {name: value for name, value in row.items() if name not in _BOOKKEEPING}
    text = find_text(fields, text_key)
    answer = _read_answer(
        (name, value)
        for name, values in fields.items()
        for value in (values if isinstance(values, list) else [values])
        if isinstance(value, dict)
    )
    # A lone choice is written as a bare string.
    strings = {name: one for name, one in fields.items() if isinstance(one, str) and one != text}
    return Task(TOOL, text, [answer._replace(possible_choices=strings)], row.get("id"))


def _read_answer(values: Iterable[tuple[str, dict[str, Any]]]) -> Answer:
    spans, choices = [], {}
    for name, value in values:
        # A note about a span has a list where the span has its text.
        if "start" in value and not isinstance(value.get("text"), list):
            labels = value.get("labels", [])
            spans.append(Span(value["start"], value["end"], labels, value.get("text")))
        elif "choices" in value:
            choices[name] = list(map(str, value["choices"]))
        elif "taxonomy" in value:
            choices[name] = [str(step) for path in value["taxonomy"] for step in path]
    # A choice about a span repeats the span's offsets.
    labelled = [span[:2] for span in spans if span.labels]
    return Answer([span for span in spans if span.labels or span[:2] not in labelled], choices)
