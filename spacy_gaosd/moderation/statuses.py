"""Whether a text can be scored at all."""

from ..core.results import OK, Result
from ..core.words import has_more_words

# Memory goes by words, and each symbol is one. A million characters of prose have fewer.
_MOST_WORDS = 250_000


def check_text(text: str, max_length: int) -> Result:
    """Return a result with no scores yet, whose status is ok, empty or too_long."""
    if len(text) > max_length or (len(text) > _MOST_WORDS and has_more_words(text, _MOST_WORDS)):
        return Result(text, "too_long")
    return Result(text, OK if text.strip() else "empty")
