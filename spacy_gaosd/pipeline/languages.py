"""Telling when a comment is plainly in a language that a pipeline has, or has not, learnt."""

import re
from collections.abc import Sequence

from spacy.language import Language

from ..backends.base import BaseTagger
from ..core.disguises.web_text import EMOJI
from ..core.languages import UNKNOWN, guess_languages, is_among

_WORD = re.compile(r"[^\W\d_]+")
_LEAST_USES, _MOST_FAMILIAR = 20, 0.7
# CLD2's word is not enough: it takes a tenth of short Vietnamese or Spanish comments for English.
_HALF_FAMILIAR = 0.55


def list_languages(nlp: Language) -> list[str]:
    return nlp.meta.get("languages") or [nlp.lang]


def find_foreign_language(text: str, languages: Sequence[str], model: BaseTagger) -> str:
    """Its code, or "" if the text is in one of the languages, or there is any doubt of that."""
    if not _identify(text, languages):
        return ""
    # Otherwise look-alike letters, links and slang would take English abuse past the model.
    code = _identify(plain := _read_words(text, model), languages)
    # It knows the words of a language that it was taught and failed in, too.
    return code if code in model.language_layer.words or not _is_familiar(plain, model) else ""


def is_native(text: str, languages: Sequence[str], model: BaseTagger) -> bool:
    """Unlike `find_foreign_language`, this gives a short or mixed text no benefit of the doubt."""
    codes = guess_languages(plain := _read_words(text, model))
    least = _HALF_FAMILIAR if codes else _MOST_FAMILIAR
    return all(is_among(code, languages) for code in codes) and _is_familiar(plain, model, least)


def _read_words(text: str, model: BaseTagger) -> str:
    """Without the emoji, which the model reads by their English names."""
    return model.read(text if text.isascii() else EMOJI.sub(" ", text)).text


def _is_familiar(plain: str, model: BaseTagger, least: float = _MOST_FAMILIAR) -> bool:
    words, lexicon = _WORD.findall(plain), model.attrs["lexicon"]
    return sum(lexicon.count(word) >= _LEAST_USES for word in words) >= least * len(words)


def _identify(text: str, languages: Sequence[str]) -> str:
    codes = guess_languages(text)
    is_doubtful = not codes or any(code == UNKNOWN or is_among(code, languages) for code in codes)
    return "" if is_doubtful else codes[0]
