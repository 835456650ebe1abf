"""Starring out the marked words."""

import re
from collections.abc import Iterable

from spacy.tokens import Doc

from .errors import InputError
from .offsets import Range
from .span_groups import SPANS_KEY, read_ranges

_NOT_SPACE = re.compile(r"\S")


def mask(doc: Doc, spans_key: str = SPANS_KEY) -> str:
    """The doc's text with a star for each marked character. White space and length stay."""
    if spans_key not in doc.spans:
        raise InputError(f"The doc has no doc.spans[{spans_key!r}]. Run the pipeline on it first.")
    return mask_ranges(doc.text, read_ranges(doc, spans_key))


def mask_ranges(text: str, ranges: Iterable[Range]) -> str:
    parts, done = [], 0
    for start, end in ranges:
        parts += [text[done:start], _NOT_SPACE.sub("*", text[start:end])]
        done = end
    return "".join(parts) + text[done:]
