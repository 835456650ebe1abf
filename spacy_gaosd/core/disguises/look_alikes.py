"""Unicode characters that pass for ASCII letters, or that cannot be seen."""

import unicodedata
from functools import lru_cache

import regex
from anyascii import anyascii
from confusable_homoglyphs.confusables import confusables_data

INVISIBLE = r"\p{Default_Ignorable_Code_Point}\p{Cf}"
# Circled and squared letters, which Unicode files under symbols.
ENCLOSED_LETTER = r"\u249c-\u24e9\U0001f110-\U0001f129\U0001f130-\U0001f189\U0001f1e6-\U0001f1ff"

_ADDS_NOTHING = regex.compile(rf"[{INVISIBLE}\p{{M}}]")
_LATIN_LETTERS = regex.compile(r"[\p{Script=Latin}&&\p{L}]+", regex.V1)
_LATIN = regex.compile(r"[\p{Script=Latin}\p{Script=Common}]")


def fold(word: str) -> str:
    """Replace look-alike characters with ASCII, and drop accents and invisible characters."""
    return word if word.isascii() else "".join(map(_fold_character, word))


def is_latin_word(word: str) -> bool:
    """Return whether the word has only Latin letters and accents, in no wide or decorated form."""
    if word.isascii():
        return word.isalpha()
    composed = unicodedata.normalize("NFC", word)
    return bool(_LATIN_LETTERS.fullmatch(composed)) and unicodedata.is_normalized("NFKC", composed)


def is_foreign(word: str) -> bool:
    """Return whether the word is wholly in a non-Latin script, and so probably not English."""
    return not _LATIN.search(_ADDS_NOTHING.sub("", word))


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if _ADDS_NOTHING.match(character):
        return ""
    if _LATIN.match(character):
        shapes = [character]
    else:
        # Go by shape, not by sound: the Cyrillic letter that looks like "p" is an "r".
        shapes = [twin["c"] for twin in confusables_data.get(character, [])]
    for shape in shapes:
        spelled = anyascii(shape).strip("()")
        if spelled.isalnum() and (len(spelled) == 1 or character.isalpha()):
            return spelled
    return character
