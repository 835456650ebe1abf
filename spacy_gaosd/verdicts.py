"""What the tagger says of a text, as plain values."""

from typing import NamedTuple

from .offsets import Range


class Verdict(NamedTuple):
    score: float
    is_flagged: bool
    ranges: list[Range]
    span_scores: list[float]
    types: list[str]
