"""Guessing a text's language, and finding words in scripts that a pipeline cannot read."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

import regex

ENGLISH, ANY_LANGUAGE = "en", "xx"
# The shortest text to guess from. It is in UTF-8 bytes, as a few Chinese characters say a lot.
SHORTEST = 24
# Texts are cut to this length: more changes no answer, and each byte is read in Python.
_LONGEST = 600
# Mentions, links and tags look like English, whatever the comment's language is.
_MARKUP = re.compile(r"@\w+|https?://\S+|<[\w /]{1,20}>")
# Maps the identifier's dialects to the language that a site would list. "zxx" means no language.
_WIDER = {"pcm": "en", "zxx": "en", "ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh"}
# The scripts of the languages that are not written in Latin letters alone.
_WRITTEN_IN = {
    "Cyrillic": "ba be bg kk ky mk mn ru sr tg tt uk uz",
    "Arabic": "ar fa ku ps sd ug ur",
    "Devanagari": "hi mr ne sa",
    "Han": "ja ko zh",
    "Hiragana": "ja",
    "Katakana": "ja",
    "Hangul": "ko",
    "Greek": "el",
    "Hebrew": "he yi",
    "Bengali": "as bn",
    "Ethiopic": "am ti",
    "Armenian": "hy",
    "Georgian": "ka",
    "Gujarati": "gu",
    "Gurmukhi": "pa",
    "Kannada": "kn",
    "Khmer": "km",
    "Lao": "lo",
    "Malayalam": "ml",
    "Myanmar": "my",
    "Oriya": "or",
    "Sinhala": "si",
    "Tamil": "ta",
    "Telugu": "te",
    "Thai": "th",
    "Tibetan": "bo dz",
}


def score_languages(text: str) -> dict[str, float]:
    """Return the log-likelihood of each language, the likeliest first."""
    scores: dict[str, float] = {}
    for code, score in _load_identifier().rank(_MARKUP.sub(" ", text)[:_LONGEST].lower()):
        scores.setdefault(_WIDER.get(code, code), score)
    return scores


def guess_language(text: str, shortest: int = SHORTEST) -> str:
    """Return the likeliest language's code, or "" if the text has fewer bytes than `shortest`."""
    size = len(normalize("NFC", _MARKUP.sub(" ", text)).strip().encode(errors="replace"))
    return next(iter(score_languages(text))) if size >= shortest else ""


@cache
def _load_identifier() -> Any:
    """Load the language identifier on first use, as it takes 90 MB."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def find_unreadable_words(text: str, languages: Sequence[str]) -> list[str]:
    """Return the words whose script is neither Latin nor used by any of the languages."""
    return [] if text.isascii() else _match_unreadable(tuple(languages)).findall(text)


@lru_cache(maxsize=8)
def _match_unreadable(languages: tuple[str, ...]) -> regex.Pattern:
    own = [name for name, codes in _WRITTEN_IN.items() if {*codes.split()} & {*languages}]
    readable = "".join(rf"\p{{Script={name}}}" for name in ["Latin", "Common", *own])
    letter = rf"[\p{{L}}--[{readable}]]"
    # A lone letter in other text is a symbol or part of an emoticon, unless it is a whole syllable.
    syllable = rf"[{letter}&&[\p{{Han}}\p{{Hangul}}]]"
    return regex.compile(rf"{letter}[{letter}\p{{M}}]+|{syllable}|^\s*{letter}\s*$", regex.V1)


def is_among(code: str, languages: Sequence[str]) -> bool:
    return ANY_LANGUAGE in languages or without_region(code) in languages


def without_region(code: str) -> str:
    """Return the language of an ISO 639 code or a tag: `en` for `en-GB`."""
    return re.split("[-_]", code.lower())[0]
