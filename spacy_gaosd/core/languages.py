"""Which language a text looks like."""

import re
from collections.abc import Sequence

import pycld2
import regex

ANY_LANGUAGE, UNKNOWN = "xx", "un"
# In UTF-8 bytes, so that a few Chinese characters count for as much as they say.
SHORTEST = 24
# CLD2 refuses a text with these.
_UNREADABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")
# These are in English whatever the comment is in.
_MARKUP = re.compile(r"@\w+|https?://\S+|<[\w /]{1,20}>")
_LEAST_PERCENT = 20


def guess_languages(text: str, shortest: int = SHORTEST) -> list[str]:
    """The code of each language that is a good part of the text, the largest first."""
    text = _MARKUP.sub(" ", text if text.isprintable() else _UNREADABLE.sub(" ", text))
    data = text.lower().strip().encode()
    if len(data) < shortest:
        return []
    _, _, guesses = pycld2.detect(data, isPlainText=True, bestEffort=True)
    return [code for _, code, percent, _ in guesses if percent >= _LEAST_PERCENT]


def is_among(code: str, languages: Sequence[str]) -> bool:
    return ANY_LANGUAGE in languages or without_region(code) in languages


def without_region(code: str) -> str:
    """Takes ISO 639 codes, and tags such as `en-GB`."""
    return re.split("[-_]", code.lower())[0]
