"""A long text is scored in parts, so that it takes no more memory than a comment does."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..core.results import OK, Result
from ..core.sentences import split_sentences
from .settings import LONGEST_COMMENT, LONGEST_TEXT

_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def check_length(text: str) -> Result:
    """Do as `check_text` does, but with no limit on words, as long texts are scored in parts."""
    return Result(text, "too_long" if len(text) > LONGEST_TEXT else OK if text.strip() else "empty")


def split_text(checked: Result) -> list[Result]:
    """Split a long text into parts to score. A short or unscorable one stays whole."""
    if not checked.is_scored or len(checked.text) <= LONGEST_COMMENT:
        return [checked]
    return list(map(check_length, _cut(checked.text)))


def _cut(text: str) -> Iterator[str]:
    """Yield parts that end after a sentence in their second half, or else after a word."""
    start = 0
    while len(text) - start > LONGEST_COMMENT:
        middle = start + LONGEST_COMMENT // 2
        half = text[middle : start + LONGEST_COMMENT]
        words = _TO_LAST_SPACE.match(half)
        end = middle + (split_sentences(half)[-1][0] or (words.end() if words else len(half)))
        yield text[start:end]
        start = end
    yield text[start:]


def join_results(parts: Sequence[Result]) -> Result:
    """Join the parts' results, with their highest scores and the status of any unchecked one."""
    if len(parts) == 1:
        return parts[0]
    starts = accumulate((len(part.text) for part in parts), initial=0)
    labels = dict.fromkeys((label for part in parts for label in part.scores), 0.0)
    statuses = {part.status for part in parts} - {OK, "empty"}
    status = "failed" if "failed" in statuses else min(statuses, default=OK)
    whole = Result("".join(part.text for part in parts), status, labels)
    return whole.raised_by(list(zip(starts, parts, strict=False)))
