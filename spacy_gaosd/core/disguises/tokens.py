"""Runs of letters, with the symbols that people put in or between them."""

from collections.abc import Iterator

import regex

from .look_alikes import ENCLOSED_LETTER, INVISIBLE

_LETTER = rf"[[\p{{L}}\p{{N}}{ENCLOSED_LETTER}]--\p{{Han}}]"
_LETTERS = rf"{_LETTER}(?:[{INVISIBLE}]*+[{_LETTER}\p{{M}}])*+"
_STAND_IN = r"*$@#%!|"
_SEPARATOR = r"\-._/\\~+&?,:'’`\p{Extended_Pictographic}\ufe0f"


def _token(inner: str) -> regex.Pattern:
    # The edges are bounded, or a long run of symbols would be scanned once for each of them.
    return regex.compile(
        rf"[*$@!|]{{0,3}}+{_LETTERS}(?:{inner}{_LETTERS})*+(?:[{_STAND_IN}]{{0,22}}[*$@#%])?",
        regex.V1,
    )


_TOKEN = _token(rf"[{_STAND_IN}{_SEPARATOR}]{{1,22}}+")
_PART = _token(rf"(?!!!)[{_STAND_IN}]{{1,22}}+")


def find_tokens(text: str) -> Iterator[regex.Match]:
    """Find the text's tokens. Inner punctuation does not end one: "st*pid-1d1ot" is one token."""
    return _TOKEN.finditer(text)


def find_parts(token: regex.Match) -> list[regex.Match]:
    """Split a token at the punctuation that cannot stand for a letter."""
    return list(_PART.finditer(token.string, *token.span()))
