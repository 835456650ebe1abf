"""Between character ranges and spaCy's span groups."""

from collections.abc import Iterable
from typing import cast

from spacy.tokens import Doc, Span, SpanGroup

from .errors import InputError, require_known_format
from .offsets import Range, merge_ranges

LABEL = "TOXIC"
SPANS_KEY = "toxic"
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
    length = len(doc.text)
    for start, end in ranges:
        if not 0 <= start <= end <= length:
            raise InputError(f"The range {start}-{end} is outside a text of {length} characters.")
    return merge_ranges(ranges)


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
