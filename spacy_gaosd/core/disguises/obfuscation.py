"""Ways to disguise a word, for testing a pipeline."""

import re
import unicodedata
from collections.abc import Callable

from confusable_homoglyphs.confusables import confusables_data


def _at_first_inner_vowel(change: Callable[[str], str]) -> Callable[[str], str]:
    def disguise(word: str) -> str:
        vowel = re.search("(?<=.)[aeiou]", word, re.I)
        place = vowel.start() if vowel else len(word) // 2
        return word[:place] + change(word[place]) + word[place + 1 :]

    return disguise


def _swapping(letters: str, stand_ins: str) -> Callable[[str], str]:
    table = str.maketrans(letters + letters.upper(), 2 * stand_ins)
    return lambda word: word.translate(table)


def _cyrillic(letter: str) -> str:
    twins = (twin["c"] for twin in confusables_data.get(letter, []))
    return next((twin for twin in twins if "\u0400" <= twin <= "\u045f"), letter)


def _in_the_middle(insert: str) -> Callable[[str], str]:
    return lambda word: word[: len(word) // 2] + insert + word[len(word) // 2 :]


DISGUISES: dict[str, Callable[[str], str]] = {
    "one_star": _at_first_inner_vowel(lambda vowel: "*"),
    "many_stars": lambda word: word[0] + "*" * (len(word) - 2) + word[-1],
    "digits": _swapping("aeio", "4310"),
    "symbols": _swapping("asi", "@$!"),
    "spaces": " ".join,
    "dots": ".".join,
    "split": _in_the_middle(" "),
    "stretched": _at_first_inner_vowel(lambda vowel: 4 * vowel),
    "accents": _at_first_inner_vowel(lambda vowel: unicodedata.normalize("NFC", vowel + "\u0301")),
    "cyrillic": lambda word: "".join(map(_cyrillic, word)),
    "full_width": lambda word: "".join(chr(ord(letter) + 0xFEE0) for letter in word),
    "invisible": _in_the_middle("\u200b"),
    "glued_emoji": lambda word: f"🤡{word}🤡",
}
