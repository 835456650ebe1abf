"""What the tagger counts as a word.

Words come from the text, not from spaCy's tokens, so that a trained component gives the same
offsets behind any tokenizer.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

import numpy as np
import regex

from .offsets import Range, RangeArray, as_range_array, merge_ranges, overlap_bounds

# Python's and spaCy's idea of white space, which is wider than Unicode's.
SPACE = r"[\s\x1c-\x1f]"
# Chinese, Japanese, Thai and its neighbours have no spaces, so each of their letters stands alone.
UNSPACED = r"[\p{Han}[\p{L}&&[\p{Word_Break=Other}\p{Word_Break=Katakana}]]]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
_SYMBOL = r"[[\p{S}\p{Co}\p{Cn}]--\p{ASCII}]"
_MODIFIERS = r"[\p{M}\p{Emoji_Modifier}]*+"

# Letters and digits, with any invisible characters between them; or any other single character.
# The first branch is only a fast path for ASCII.
_WORD = regex.compile(
    r"([A-Za-z0-9]++(?![^\x00-\x7f])"
    rf"|{_LETTER}(?:\p{{Cf}}*+[{_LETTER}\p{{M}}])*+|[^{SPACE}]{_MODIFIERS})",
    regex.V1,
)
_CHUNK = regex.compile(rf"{_SYMBOL}{_MODIFIERS}|[^{SPACE}{_SYMBOL}]+", regex.V1)
_IS_UNSPACED = regex.compile(UNSPACED, regex.V1)
# Joiners, an emoji's skin tone and colour, and the optional vowels and stretching of Arabic.
_NOT_SPELLING = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}\N{ARABIC TATWEEL}"
    r"[\p{Mn}&&[\p{Block=Arabic}\p{Block=Hebrew}]]]",
    regex.V1,
)
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")


def replace_lone_surrogates(text: str) -> str:
    """Replace each lone surrogate, which cannot be encoded, with U+FFFD. No offset moves."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def find_words(text: str) -> RangeArray:
    return split_words(text)[1]


def split_words(text: str) -> tuple[list[str], RangeArray]:
    """Return the text's words and their ranges."""
    gaps_and_words = _WORD.split(text)
    ends = np.fromiter(map(len, gaps_and_words), np.int64).cumsum()
    return gaps_and_words[1::2], ends[:-1].reshape(-1, 2)


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and bool(_IS_UNSPACED.search(text))


def comparable(word: str) -> str:
    """Normalise a word, so that all ways to type it compare equal. Accents are kept."""
    if word.isascii():
        return word.lower()
    # Case folding turns Turkish's dotted capital I into an i with a combining dot.
    plain = unicodedata.normalize("NFC", word).casefold().replace("i\u0307", "i")
    # Phones type a curly apostrophe where a keyboard has a straight one.
    return _NOT_SPELLING.sub("", plain).replace("’", "'")


def has_more_words(text: str, limit: int) -> bool:
    return next(islice(_WORD.finditer(text), limit, None), None) is not None


def find_chunks(text: str) -> RangeArray:
    """Split at white space, and around emoji and other symbols outside ASCII."""
    return as_range_array(match.span() for match in _CHUNK.finditer(text))


def snap_to_words(words: RangeArray, ranges: Iterable[Range]) -> list[Range]:
    """Move each range's edges to those of the words it overlaps. Drop it if there are none."""
    bounds = zip(*overlap_bounds(as_range_array(ranges), words), strict=True)
    return merge_ranges(
        (int(words[first, 0]), int(words[stop - 1, 1])) for first, stop in bounds if stop > first
    )
