"""What a row of any tool's export says, before its offsets and labels are interpreted."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from ...core.errors import InputError
from ..comment_files import TEXT_NAMES
from ..records import matching_names
from ..tables import list_names


class Span(NamedTuple):
    start: Any
    end: Any
    labels: Sequence[str]
    copy: str | None = None  # The span's text, if the tool stores it.


class Answer(NamedTuple):
    """One person's work on a text."""

    spans: Sequence[Span] = ()
    # The labels of the whole text, by the question that they answer. None chosen is an empty list.
    choices: Mapping[str, Sequence[str]] = {}
    # Labels that were offered, and that the person said do not apply.
    denied: Sequence[str] = ()
    # Fields that may be choices or may be the site's own data.
    possible_choices: Mapping[str, str] = {}


class Task(NamedTuple):
    """One text from an export, with the answers that raters gave."""

    tool: str
    text: str = ""
    answers: list[Answer] = []  # noqa: RUF012
    # Rows that share this are different people's answers to one task.
    identity: Hashable = None
    # Why it is skipped, for the report, if it has no usable answer.
    skipped: str = ""


def find_text(fields: Mapping[str, Any], text_key: str | None) -> str:
    """Return the field named `text_key`, or else the only string or one with a usual name."""
    texts = {name: value for name, value in fields.items() if isinstance(value, str)}
    if text_key is None and len(texts) == 1:
        return next(iter(texts.values()))
    if found := matching_names(texts, [text_key] if text_key else TEXT_NAMES):
        return texts["text" if "text" in found else found[0]]
    raise InputError(
        f"cannot tell which of {list_names(list(texts))} is the text. Name it with --text-key."
        if texts
        else "it has no text."
    )
