"""Working out which word an oddly spelt token stands for."""

import re
from itertools import groupby

from .lexicon import LONGEST_WORD, STAND_INS, Lexicon
from .look_alikes import fold, is_foreign, is_latin_word

_LIKELIEST = str.maketrans({key: STAND_INS[key][0] for key in STAND_INS if not key.isalpha()})
_STRETCH = re.compile(r"(.)\1{2,}", re.I)
# "100k", "80s", "A55", "s21".
_NUMBER = re.compile(r"\$?\d{2,}[A-Za-z]{1,2}|[A-Za-z]\d+")
_SPELT = re.compile(rf"(?:[A-Za-z]|[{re.escape(''.join(STAND_INS))}])+")
_MASKED = re.compile(r"[A-Za-z*][A-Za-z0-9*#%@$!|?_-]+")
# In one case, with letters at both ends. Others are codes, numbers, or words glued together.
_GUESSABLE = re.compile(r"[A-Za-z][a-z013457$]*[a-z]|[A-Z][A-Z013457$]*[A-Z]")
_SEPARATORS = re.compile(r"(?:[^A-Za-z0-9@$!|'’]|\|\|)+")
# Fragments are read as one word only if it is this many times as common as the rarest of them.
_RARER = 5
# In a multilingual lexicon, a shorter word is often one letter off another language's insult.
_SHORTEST_OF_MANY_LANGUAGES = 5


def read_token(token: str, lexicon: Lexicon) -> str | None:
    """Return the word that a token disguises, in lower case, or None to leave it as it is."""
    folded = fold(token)
    letters = sum(map(str.isalpha, folded))
    if not letters or _NUMBER.fullmatch(folded) or _count_runs(folded) > 2 * LONGEST_WORD:
        return None
    if lexicon.has_accents and not token.isascii() and is_latin_word(token):
        return None
    if lexicon.has_accents and _is_short_word(token):
        return None
    if is_foreign(token) or (lexicon.has_accents and not token.isascii()):
        latin = _read_spelt(folded, lexicon) or folded.lower()
        return latin if len(latin) > 2 and lexicon.is_rude(latin) else None
    word = (
        _read_spelt(folded, lexicon)
        or _read_separated(folded, lexicon)
        or _read_masked(folded, lexicon)
        or _guess(folded)
    )
    return word or (folded.lower() if folded != token and folded.isalnum() else None)


def is_likelier_whole(word: str, fragments: list[str], lexicon: Lexicon) -> bool:
    """Return whether the word is much more common than the rarest of its fragments.

    So "id iot" and "sh-it" are joined, but "go on" and "dumb-ass" are not.
    """
    return _RARER * min(map(lexicon.count, fragments)) < lexicon.count(word)


def undo_stand_ins(spelling: str) -> str:
    """Put the likeliest letter in place of each stand-in, such as "1" or "@", in lower case."""
    return spelling.translate(_LIKELIEST).lower()


def _read_spelt(token: str, lexicon: Lexicon) -> str | None:
    """Read a word with stand-ins or stretched letters, as in "1d1ot", "stuuupid" and "ldiot"."""
    if not _SPELT.fullmatch(token):
        return None
    is_plain = token.isalpha() and not _STRETCH.search(token)
    if is_plain and lexicon.count(token):
        return None
    for word in lexicon.respelt(token):
        if is_plain:
            # One doubled letter is no sign of a disguise: "Shiite" is a word.
            if lexicon.is_rude(word) and len(token) - len(word) != 1:
                return word
        elif lexicon.is_rude(word) or _is_mostly_letters(token):
            return word
    return None


def _read_separated(token: str, lexicon: Lexicon) -> str | None:
    """Read a word split by punctuation or emoji, as in "i.d.i.o.t", "stu-pid" and "mor||on"."""
    fragments = [fragment for fragment in _SEPARATORS.split(token) if fragment]
    joined = "".join(fragments)
    if len(fragments) < 2 or len(joined) < 3:
        return None
    word = _read_spelt(joined, lexicon) or joined.lower()
    if len(fragments) == len(joined):
        # "f*c*k" is as likely to be starred out as to be spelt out.
        is_unknown = not lexicon.count(word)
        return (is_unknown and _read_masked(token, lexicon)) or (word if word.isalpha() else None)
    return word if lexicon.is_rude(word) and is_likelier_whole(word, fragments, lexicon) else None


def _read_masked(token: str, lexicon: Lexicon) -> str | None:
    """Read a word with symbols in place of letters, as in "st*pid", "f@#$" and "d--n"."""
    if len(token) < 3 or token.isalnum() or not _MASKED.fullmatch(token):
        return None
    # "*so*" is emphasis, and "D-MN" is a party and a state.
    if token[0] == token[-1] == "*" or (token.isupper() and token.count("-") == 1):
        return None
    starred = re.sub(r"[^a-z0-9*]", ".", token.lower())
    starred = re.sub(r"\d", lambda digit: f"[{STAND_INS.get(digit[0], digit[0])}]", starred)
    exact = starred.replace("*", ".")
    word = lexicon.matching(exact, rude_only=True)
    if not word and token.strip("*") == token and "*" in token:
        if _is_mostly_letters(token) and "-" not in token:
            word = lexicon.matching(exact, rude_only=False)
        # The number of stars often differs from the number of hidden letters.
        loose = re.sub(r"\*+", ".{1,5}", starred)
        word = word or lexicon.matching(loose, rude_only=True)
    fragments = [fragment for fragment in re.findall("[A-Za-z0-9]+", token) if len(fragment) > 1]
    is_inside = token.strip("*") == token and not re.search(r"[^A-Za-z0-9*]", token)
    if word and (is_inside or not fragments or is_likelier_whole(word, fragments, lexicon)):
        return word
    return None


def _guess(token: str) -> str | None:
    """Guess a word that is not in the lexicon, by undoing its stand-ins and stretching."""
    if not _GUESSABLE.fullmatch(token) or not _is_mostly_letters(token):
        return None
    word = _STRETCH.sub(r"\1", undo_stand_ins(token))
    return word if word != token.lower() else None


def _is_short_word(token: str) -> bool:
    """Return whether the token is short and plain. It may have one hyphen, as in French."""
    is_spelt = token.isascii() and token.replace("-", "", 1).isalpha()
    return is_spelt and len(token) < _SHORTEST_OF_MANY_LANGUAGES and not _STRETCH.search(token)


def _is_mostly_letters(token: str) -> bool:
    return len(token) > 3 and 2 * sum(map(str.isalpha, token)) > len(token)


def _count_runs(token: str) -> int:
    return sum(1 for _ in groupby(token))
