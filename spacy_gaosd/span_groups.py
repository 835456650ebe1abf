"""Between character ranges and spaCy's span groups."""

from collections.abc import Iterable
from typing import cast

from spacy.tokens import Doc, Span, SpanGroup

from .errors import InputError, require_known_format, require_range
from .offsets import Range, merge_ranges
from .posts import SPAN_TYPES, Mark, Post, labelled_comment

LABEL = "TOXIC"
SPANS_KEY = "toxic"
CATS_KEY = "toxic"
GENERATED_KEY = "generated"
CORPUS_FORMAT = 1


def make_group(doc: Doc, key: str, ranges: Iterable[Range], **attrs: object) -> SpanGroup:
    """Make one span for each range, widened to whole tokens."""
    spans = [doc.char_span(*bounds, label=LABEL, alignment_mode="expand") for bounds in ranges]
    return SpanGroup(doc, name=key, spans=cast("list[Span]", spans), attrs=attrs)


def read_ranges(doc: Doc, key: str) -> list[Range]:
    """The exact characters of a group: `attrs["offsets"]` if it is there, or else the spans'."""
    if key not in doc.spans:
        return []
    group = doc.spans[key]
    require_known_format("The corpus", group.attrs.get("format_version", 1), CORPUS_FORMAT)
    if "offsets" not in group.attrs:
        return merge_ranges((span.start_char, span.end_char) for span in group)
    try:
        ranges = [(int(start), int(end)) for start, end in group.attrs["offsets"]]
    except (TypeError, ValueError):
        raise InputError('attrs["offsets"] must be a list of [start, end] pairs.') from None
    _require_inside(doc, ranges)
    return merge_ranges(ranges)


def read_gold(doc: Doc, key: str) -> Post:
    toxicity = doc.cats.get(CATS_KEY)
    if toxicity is not None:
        require_range(f"doc.cats[{CATS_KEY!r}]", toxicity, 0, 1)
    if key in doc.spans:
        return Post(doc.text, read_ranges(doc, key), _read_ratings(doc, key), toxicity)
    return Post(doc.text, []) if toxicity is None else labelled_comment(doc.text, toxicity)


def require_gold(docs: Iterable[Doc], key: str) -> None:
    """Refuse data in which no doc has the group: it would train a tagger that marks nothing."""
    other_keys: set[str] = set()
    for doc in docs:
        if key in doc.spans:
            return
        other_keys.update(doc.spans)
    found = ", ".join(f"doc.spans[{other!r}]" for other in sorted(other_keys)) or "no span group"
    raise InputError(
        f"The component reads gold spans from doc.spans[{key!r}], but the data has {found}. "
        f"Store the spans under {key!r}, or change the component's spans_key."
    )


def _read_ratings(doc: Doc, key: str) -> tuple[tuple[Mark, ...], ...]:
    try:
        ratings = tuple(
            tuple(Mark(int(start), int(end), kind) for start, end, kind in marks)
            for marks in doc.spans[key].attrs.get("ratings", [])
        )
    except (TypeError, ValueError):
        raise InputError(
            'attrs["ratings"] must hold a list of [start, end, type] for each rater.'
        ) from None
    marks = [mark for marks in ratings for mark in marks]
    _require_inside(doc, [mark[:2] for mark in marks])
    for mark in marks:
        if mark.type not in ("", *SPAN_TYPES):
            raise InputError(f"The type {mark.type!r} is not one of {', '.join(SPAN_TYPES)}.")
    return ratings


def _require_inside(doc: Doc, ranges: list[Range]) -> None:
    length = len(doc.text) if ranges else 0
    for start, end in ranges:
        if not 0 <= start <= end <= length:
            raise InputError(f"The range {start}-{end} is outside a text of {length} characters.")
