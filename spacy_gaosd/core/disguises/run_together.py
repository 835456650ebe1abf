"""Splitting names, hashtags, links and other run-together text into words."""

import re

from .lexicon import LONGEST_WORD, Lexicon

_LONGEST_NAME = 64
_LETTERS = re.compile(rf"[A-Za-z]{{5,{_LONGEST_NAME}}}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Each short part is a chance to find words by accident, so it must be a very common word.
_USES_IF_SHORT = {1: 5000, 2: 2000, 3: 200}
SECOND_PERSON = frozenset(["you", "youre", "your", "yourself", "urself", "yourselves"])
# These end a curse, but are also common inside other words.
_ENDINGS = ("u", "off", "them")


def read_run_together(token: str, lexicon: Lexicon) -> str | None:
    """Return the token with spaces between its words if that reveals abuse, or else None.

    One rude part is not enough, or "dumbwaiter" and "pigtail" would be split.
    """
    if lexicon.is_common(token) or not _LETTERS.fullmatch(token):
        return None
    lower, has_inner_capital = token.lower(), len(_PART.findall(token)) > 1
    starts = (lower[:size] for size in range(3, len(lower)))
    if not (has_inner_capital or "you" in lower or any(map(lexicon.is_very_rude, starts))):
        return None
    words = split_name(token, lexicon)
    very_rude = sum(len(word) > 2 and lexicon.is_very_rude(word) for word in words)
    signs = very_rude + has_inner_capital + (words[-1] in _ENDINGS)
    is_aimed = lexicon.has_rude(words) and not SECOND_PERSON.isdisjoint(words)
    return " ".join(words) if len(words) > 1 and (is_aimed or (very_rude and signs > 1)) else None


def split_name(name: str, lexicon: Lexicon) -> list[str]:
    """Split at symbols, digits and capitals, and then each rare part into common words."""
    parts = [part.lower() for part in _PART.findall(name)]
    return [word for part in parts for word in _split_if_rare(part, lexicon)]


def split_letters(letters: str, lexicon: Lexicon) -> list[tuple[int, int]]:
    """Return the ranges of the likeliest split into words, found by dynamic programming."""
    best = [(0.0, 0)]
    for stop in range(1, len(letters) + 1):
        firsts = range(max(0, stop - LONGEST_WORD), stop)
        best.append(min((best[i][0] + lexicon.surprise(letters[i:stop]), i) for i in firsts))
    words, stop = [], len(letters)
    while stop:
        words.append((best[stop][1], stop))
        stop = best[stop][1]
    return words[::-1]


def _split_if_rare(letters: str, lexicon: Lexicon) -> list[str]:
    if len(letters) > _LONGEST_NAME or lexicon.is_common(letters):
        return [letters]
    words = [letters[first:stop] for first, stop in split_letters(letters, lexicon)]
    are_common = all(
        word in SECOND_PERSON
        or (lexicon.is_common(word) and lexicon.count(word) >= _USES_IF_SHORT.get(len(word), 0))
        for word in words
    )
    return words if are_common else [letters]
