"""Doccano's rows: spans as lists or as objects, and categories."""

from typing import Any

from .tasks import Answer, Span, Task, find_text

TOOL = "Doccano"
LISTS = ("entities", "label", "labels", "cats")


def read_task(row: dict[str, Any], text_key: str | None) -> Task:
    """Read one row of Doccano's export."""
    items = [item for name in LISTS if isinstance(row.get(name), list) for item in row[name]]
    spans = [_read_span(item) for item in items if not isinstance(item, str)]
    categories = [item for item in items if isinstance(item, str)]
    # Early versions call the text "data".
    text = find_text(row, text_key or next(filter(row.__contains__, ["text", "data"]), None))
    return Task(TOOL, text, [Answer(spans, {"label": categories} if categories else {})])


def _read_span(item: Any) -> Span:
    is_object = isinstance(item, dict)
    start, end, label = (
        (item["start_offset"], item["end_offset"], item["label"]) if is_object else item
    )
    return Span(start, end, [label])
