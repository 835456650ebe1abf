"""Telling when a comment is plainly in a language that a pipeline has not learnt."""

import re
from collections.abc import Sequence

import pycld2
import regex
from spacy.language import Language

from ..backends.base import BaseTagger

_ANY_LANGUAGE, _UNKNOWN = "xx", "un"
# In UTF-8 bytes, so that a few Chinese characters count for as much as they say.
_SHORTEST = 24
# CLD2 refuses a text with these.
_UNREADABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")
# These are in English whatever the comment is in.
_MARKUP = re.compile(r"@\w+|https?://\S+|<[\w /]{1,20}>")
_LEAST_PERCENT = 20
_WORD = re.compile(r"[^\W\d_]+")
_LEAST_USES, _MOST_FAMILIAR = 20, 0.7


def list_languages(nlp: Language) -> list[str]:
    return nlp.meta.get("languages") or [nlp.lang]


def is_among(code: str, languages: Sequence[str]) -> bool:
    """Takes ISO 639 codes, and tags such as `en-GB`."""
    return _ANY_LANGUAGE in languages or re.split("[-_]", code.lower())[0] in languages


def find_foreign_language(text: str, languages: Sequence[str], model: BaseTagger) -> str:
    """Its code, or "" if the text is in one of the languages, or there is any doubt of that."""
    if not _identify(text, languages):
        return ""
    # Otherwise look-alike letters, links and slang would take English abuse past the model.
    plain = model.read(text).text
    words, lexicon = _WORD.findall(plain), model.attrs["lexicon"]
    familiar = sum(lexicon.count(word) >= _LEAST_USES for word in words)
    return "" if familiar >= _MOST_FAMILIAR * len(words) else _identify(plain, languages)


def _identify(text: str, languages: Sequence[str]) -> str:
    text = _MARKUP.sub(" ", text if text.isprintable() else _UNREADABLE.sub(" ", text))
    data = text.lower().strip().encode()
    if len(data) < _SHORTEST:
        return ""
    _, _, guesses = pycld2.detect(data, isPlainText=True, bestEffort=True)
    codes = [code for _, code, percent, _ in guesses if percent >= _LEAST_PERCENT]
    is_doubtful = not codes or any(code == _UNKNOWN or is_among(code, languages) for code in codes)
    return "" if is_doubtful else codes[0]
