"""Finding the parts of a comment that are not in a pipeline's languages.

Each sentence is judged alone, so no amount of other text can hide one. The language identifier
is asked last, as it names a language for anything, names and code included.
"""

import re
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from spacy.language import Language

from ..backends.base import BaseTagger
from ..core.disguises.look_alikes import fold
from ..core.disguises.plain_text import PlainText
from ..core.disguises.web_text import EMOJI
from ..core.languages import (
    ANY_LANGUAGE,
    ENGLISH,
    find_unreadable_words,
    guess_language,
    is_among,
    score_languages,
)
from ..core.loose_sentences import find_run_ons
from ..core.sentences import split_sentences
from ..core.words import comparable, has_unspaced_script
from .foreign_words import WordLists

# A word, but not part of an identifier, a path or a number, and not the "ll" of "we'll".
_WORD = re.compile(r"(?<![\w/\\=])(?<!\w\w['’.-])[^\W\d_]{2,}(?![\w/\\=]|[.-]\w)")
_FEWEST_FOREIGN_WORDS, _FEWEST_ODD_WORDS, _WORDS_IN_A_PHRASE = 2, 3, 3
# The lead in log-likelihood that a language needs over all listed ones: in total, and per byte.
_LEAST_LEAD, _LEAST_LEAD_A_BYTE = 15, 0.55
_MOST_BYTES = 300


class Foreign(NamedTuple):
    """The sentences of a comment that may be in another language."""

    text: str = ""
    # Their share of the comment's letters.
    share: float = 0.0
    # Whether the comment has nothing for the pipeline itself to read.
    is_all: bool = False


def list_languages(nlp: Language) -> list[str]:
    return nlp.meta.get("languages") or [nlp.lang]


def find_foreign(
    text: str, languages: Sequence[str], model: BaseTagger, lists: WordLists
) -> Foreign:
    """Return the sentences of a comment that may be in none of the languages.

    `model` undoes disguises first, or English in look-alike letters would seem foreign.
    """
    knows_english = is_among(ENGLISH, languages)
    if ANY_LANGUAGE in languages or (knows_english and _is_plainly_english(text, lists)):
        return Foreign()
    text = _read_english(text, model, lists)
    sentences = [text[start:end] for start, end in split_sentences(text)]
    own = [one for one in sentences if not knows_english or _may_be_foreign(one, lists)]
    run_ons = [text[start:end] for start, end in find_run_ons(text, model.attrs["lexicon"])]
    foreign_run_ons = [one for one in run_ons if _may_be_foreign(one, lists)]
    own = own or foreign_run_ons[-1:]
    if [*languages] != [ENGLISH]:
        own = [one for one in own if not _is_listed(one, languages)]
    if not (letters := sum(map(_count_letters, own))):
        return Foreign()
    is_all = own == sentences and foreign_run_ons == run_ons
    is_all = is_all and _is_plainly_foreign(text, languages, lists)
    return Foreign("".join(own), letters / _count_letters(text), is_all)


def name_unlisted_language(foreign: Foreign, languages: Sequence[str]) -> str:
    """Return the code of the comment's main language if that is clearly unlisted, or else ""."""
    if ANY_LANGUAGE in languages or foreign.share < 0.5:
        return ""
    unreadable = " ".join(find_unreadable_words(foreign.text, languages))
    if 2 * foreign.share * _count_letters(unreadable) >= _count_letters(foreign.text):
        return next(code for code in score_languages(unreadable) if code not in languages)
    words = [word for word in foreign.text.split() if not word.istitle() and _count_letters(word)]
    if len(words) < _FEWEST_ODD_WORDS and not has_unspaced_script(foreign.text):
        return ""
    scores = score_languages(text := " ".join(words))
    best = next(iter(scores))
    lead = scores[best] - max(scores.get(code, scores[ENGLISH]) for code in languages)
    size = min(len(text.encode(errors="replace")), _MOST_BYTES)
    is_clear = lead >= max(_LEAST_LEAD, _LEAST_LEAD_A_BYTE * size)
    # The word lists can tell that a text is not English, but not which other language it is.
    return best if is_clear or (lead and foreign.is_all and [*languages] == [ENGLISH]) else ""


def blank_english(text: str, lists: WordLists) -> str:
    """Replace each plainly English sentence with spaces, so that no offset moves."""
    sentences = (text[start:end] for start, end in split_sentences(text))
    return "".join(
        " " * len(one)
        if _is_plainly_english(one, lists) and _has_phrase(_list_words(one), lists.english)
        else one
        for one in sentences
    )


def _is_plainly_english(text: str, lists: WordLists) -> bool:
    """Return whether no sentence could be foreign. This fast check settles most comments."""
    # Most words are in the list as they stand, and need no closer look.
    rest = " ".join(filterfalse(lists.english.__contains__, text.split()))
    odd = [word for word in _list_words(rest) if word not in lists.english]
    foreign = [word for word in odd if word in lists.foreign]
    return (
        len(foreign) < _WORDS_IN_A_PHRASE
        and not (foreign and _count_unnamed(rest, foreign))
        and lists.rude.isdisjoint(foreign)
        and (len(odd) < _FEWEST_ODD_WORDS or _count_unnamed(rest, odd) < _FEWEST_ODD_WORDS)
        # Character references can spell any script.
        and "&#" not in text
        and not find_unreadable_words(text, [ENGLISH])
    )


def _is_plainly_foreign(text: str, languages: Sequence[str], lists: WordLists) -> bool:
    """Return whether the text has foreign words, and no English phrase or insult."""
    words = _list_words(text)
    if _has_phrase(words, lists.english) or lists.english & lists.rude.intersection(words):
        return False
    foreign = sum(word in lists.foreign for word in words)
    return foreign >= _FEWEST_FOREIGN_WORDS or bool(find_unreadable_words(text, languages))


def _may_be_foreign(sentence: str, lists: WordLists) -> bool:
    if find_unreadable_words(sentence, [ENGLISH]):
        return True
    words = _list_words(sentence)
    odd = [word for word in words if word not in lists.english]
    foreign = [word for word in odd if word in lists.foreign]
    if not lists.rude.isdisjoint(foreign) or _has_phrase(words, lists.foreign):
        return True
    if 2 * len(odd) < len(words):
        return False
    if len(foreign) >= min(len(words), _FEWEST_FOREIGN_WORDS) and _count_unnamed(sentence, foreign):
        return True
    is_odd = _count_unnamed(sentence, odd) >= _FEWEST_ODD_WORDS
    return is_odd and not _is_listed(" ".join(words), [ENGLISH])


def _count_unnamed(text: str, words: Sequence[str]) -> int:
    """Count those of the `words` that occur uncapitalised, as names say nothing of a language."""
    unnamed = {comparable(word) for word in _WORD.findall(text) if not word.istitle()}
    return len(unnamed.intersection(words))


def _has_phrase(words: Sequence[str], known: frozenset[str]) -> bool:
    return b"\1" * _WORDS_IN_A_PHRASE in bytes(word in known for word in words)


def _is_listed(sentence: str, languages: Sequence[str]) -> bool:
    if find_unreadable_words(sentence, languages):
        return False
    return guess_language(sentence, shortest=0) in languages


def _read_english(text: str, model: BaseTagger, lists: WordLists) -> str:
    """Return the text without mentions and links, and with disguised English spelt plainly."""
    plain = model.read(text if text.isascii() else EMOJI.sub(" ", text))
    kept = [
        reading
        for reading in plain.readings
        if lists.english.issuperset(_list_words(reading.word))
        and comparable(plain.original[reading.start : reading.end]) not in lists.foreign
    ]

    def folded(word: re.Match) -> str:
        return fold(word[0]) if fold(word[0]).lower() in lists.english else word[0]

    text = PlainText(plain.original, kept).text
    # Beside disguised words, one that is wholly in look-alike letters is a disguise too.
    return _WORD.sub(folded, text) if any(one.word for one in kept) and not text.isascii() else text


def _list_words(text: str) -> list[str]:
    return _WORD.findall(text.lower() if text.isascii() else comparable(text))


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))
