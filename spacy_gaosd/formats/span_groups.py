"""Converting between spaCy's docs and our `Post` and `Result`."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any, cast

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..core.errors import InputError, require_known_format, require_range
from ..core.offsets import Range, merge_ranges
from ..core.posts import SPAN_TYPES, Mark, Post, labelled_comment
from ..core.results import OK, TOXIC, Result, Sentence, ToxicSpan

LABEL = "TOXIC"
SPANS_KEY = "toxic"
CORPUS_FORMAT = 2


def make_group(doc: Doc, key: str, ranges: Iterable[Range], **attrs: object) -> SpanGroup:
    """Make one span for each range, widened to whole tokens."""
    spans = [doc.char_span(*bounds, label=LABEL, alignment_mode="expand") for bounds in ranges]
    return SpanGroup(doc, name=key, spans=cast("list[Span]", spans), attrs=attrs)


def write_result(doc: Doc, key: str, result: Result) -> None:
    """Store a result in `doc.cats` and `doc.spans[key]`."""
    doc.cats.update(result.scores)
    doc.spans[key] = make_group(
        doc,
        key,
        result.ranges,
        scores=np.array([span.score for span in result.spans], dtype=np.float32),
        offsets=list(map(list, result.ranges)),
        types=[span.type for span in result.spans],
        flagged=result.is_flagged,
        sentences=list(map(list, result.sentences)),
    )


def read_result(doc: Doc, key: str) -> Result:
    """Read a result back from a doc. A span that another component added gets a score of 1."""
    if key not in doc.spans:
        raise InputError(
            f"The doc has no doc.spans[{key!r}]. Run the pipeline on it first, or give spans_key."
        )
    group = doc.spans[key]
    own = [(start, end) for start, end in _read_offsets(doc, key) if start < end]
    widened = Counter(_bounds(make_group(doc, key, own)))
    added = Counter(_bounds(group)) - widened
    span_scores = chain(map(float, group.attrs.get("scores", [])), repeat(1.0))
    types = chain(group.attrs.get("types", []), repeat("other"))
    spans = [ToxicSpan(*bounds, next(span_scores), next(types)) for bounds in [*own, *added]]
    scores = {name: float(score) for name, score in doc.cats.items()}
    sentences = [Sentence(*one) for one in group.attrs.get("sentences", [])]
    is_flagged = group.attrs.get("flagged", False)
    return Result(doc.text, OK, scores, is_flagged, sorted(spans), sentences=sentences)


def mask(doc: Doc, spans_key: str = SPANS_KEY) -> str:
    """Hide the toxic spans of a doc.

    Args:
        doc: A doc that the pipeline has processed.
        spans_key: The component's span group.

    Returns:
        The text, with a star in place of each marked character that is not white space.
    """
    return read_result(doc, spans_key).masked


def to_json(doc: Doc, spans_key: str = SPANS_KEY) -> dict[str, Any]:
    """Give a doc's whole result in plain values, which can outlive the doc.

    Args:
        doc: A doc that the pipeline has processed.
        spans_key: The component's span group.

    Returns:
        A dictionary for `json.dumps`, with `text`, `status`, `scores`, `flagged`, `spans`,
        `masked`, `sentences`, `toxic_share` and `toxic_sentence_share`.
    """
    result = read_result(doc, spans_key)
    if "flagged" not in doc.spans[spans_key].attrs:
        raise InputError(
            f"doc.spans[{spans_key!r}] has no flag in its attrs, which are lost when the group is "
            "replaced or the doc is rebuilt. Call to_json first, or run the pipeline again."
        )
    return result.to_json()


def read_predicted(doc: Doc, key: str) -> list[Range]:
    """Return the predicted character ranges, or none if the doc lacks the group."""
    return merge_ranges(read_result(doc, key).ranges) if key in doc.spans else []


def read_ranges(doc: Doc, key: str) -> list[Range]:
    """Return a group's gold ranges, from `attrs["offsets"]` if present, or else its spans."""
    group, offsets = doc.spans[key], _read_offsets(doc, key)
    return merge_ranges(offsets if "offsets" in group.attrs else _bounds(group))


def _bounds(group: SpanGroup) -> list[Range]:
    return [(span.start_char, span.end_char) for span in group]


def _read_offsets(doc: Doc, key: str) -> list[Range]:
    attrs = doc.spans[key].attrs
    require_known_format("The corpus", attrs.get("format_version", 1), CORPUS_FORMAT)
    try:
        ranges = [(int(start), int(end)) for start, end in attrs.get("offsets", [])]
    except (TypeError, ValueError):
        raise InputError('attrs["offsets"] must be a list of [start, end] pairs.') from None
    _require_inside(doc, ranges)
    return ranges


def read_gold(doc: Doc, key: str) -> Post:
    """Read a doc's gold spans and labels as a post."""
    toxicity = doc.cats.get(TOXIC)
    if toxicity is not None:
        require_range(f"doc.cats[{TOXIC!r}]", toxicity, 0, 1)
    if key in doc.spans:
        is_marked = not doc.spans[key].attrs.get("unknown")
        post = Post(doc.text, read_ranges(doc, key), _read_ratings(doc, key), toxicity, is_marked)
    else:
        post = Post(doc.text, []) if toxicity is None else labelled_comment(doc.text, toxicity)
    return post._replace(cats={name: own for name, own in doc.cats.items() if name != TOXIC})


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
