"""Prodigy's rows: spans, a choice among options, or yes or no to one label."""

from typing import Any

from .tasks import Answer, Span, Task, find_text

TOOL = "Prodigy"


def read_task(row: dict[str, Any], text_key: str | None) -> Task:
    """Read one row of Prodigy's export."""
    verdict, spans, label = row.get("answer", "accept"), row.get("spans") or [], row.get("label")
    is_question = isinstance(label, str) and not spans and "answer" in row
    if verdict != "accept" and not (is_question and verdict == "reject"):
        return Task(TOOL, skipped=f"rows skipped with the answer {str(verdict)[:20]!r}")
    kept = [span for span in spans if span.get("answer", "accept") == "accept"]
    if spans and not kept:
        # Rejecting a span does not show that the rest of the text is clean.
        return Task(TOOL, skipped="rows skipped as none of their spans was accepted")

    answer = Answer([Span(s["start"], s["end"], [s.get("label", "")], s.get("text")) for s in kept])
    if "options" in row or "accept" in row:
        chosen = list(map(str, row.get("accept") or []))
        offered = [str(option["id"]) for option in row.get("options") or [] if "answer" in row]
        answer = answer._replace(choices={"accept": chosen}, denied=[] if chosen else offered)
    elif isinstance(label, str):
        said = [label] if is_question else []
        chosen, denied = (said, []) if verdict == "accept" else ([], said)
        answer = answer._replace(choices={"label": chosen}, denied=denied)
    return Task(TOOL, find_text(row, text_key), [answer], row.get("_input_hash"))
