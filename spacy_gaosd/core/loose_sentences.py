"""Finding sentences whose punctuation and line breaks do not show where they end."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator

from spacy.lang.en.stop_words import STOP_WORDS

from .disguises.lexicon import Lexicon
from .offsets import Range
from .sentences import split_sentences

# In characters. Above this, one line break before a capital most likely ends a heading.
_SHORT = 60
_GOES_ON = re.compile(r"\n\s*[a-z]|\n\s*\S[^\n]*\n")
# Non-Latin scripts from Greek on, with vowel signs, but without punctuation and emoji.
_OTHER_SCRIPT = r"[\u0370-\u1cff\u2e80-\ud7ff]"
# A space that may start a sentence: before a capitalised word and small ones, or another script.
_OPENING = re.compile(
    rf"""[ ](?:(?<=[^.!?\s][ ])|(?<=\.\.[ ])|(?<=\b[A-Za-z]\.[ ]))(?:
        (?=[ ]*+[¿¡]?(?P<word>[A-Z][^\W\dA-Z_]+|A)\b(?P<rest>(?:[,'’]?[ ]?[^\W\dA-Z_]+\b){{1,5}}))
        | (?<!{_OTHER_SCRIPT}[ ])(?=[ ]*+{_OTHER_SCRIPT})
    )""",
    re.VERBOSE,
)
# A capitalised word after one of these is a name, not the start of a sentence.
_UNFINISHED = re.compile(r"\b(?:[Tt]he|an?|of|by|from|and|or|than)$")
# Words that are never names, so a capital on one starts a sentence.
_OPENERS = STOP_WORDS | {"thanks", "thank", "sorry", "hello"}
_MOST_RUN_ONS_IN_A_SENTENCE = 3


def find_broken_sentences(text: str) -> Iterator[Range]:
    """Yield the sentences that may continue over a line break, as with one word to a line."""
    for start, end in split_sentences(text.replace("\n", " ")) if "\n" in text else []:
        sentence = text[start:end].strip()
        if "\n" in sentence and (len(sentence) < _SHORT or _GOES_ON.search(sentence)):
            yield start, end


def find_run_ons(text: str, lexicon: Lexicon) -> Iterator[Range]:
    """Yield the sentences that seem to run into the next, with no full stop between them."""
    ends = [found.start() for found in _OPENING.finditer(text) if _opens(found, lexicon)]
    starts, seen = [start for start, _ in split_sentences(text)] if ends else [], Counter[int]()
    for end in ends:
        seen[start := starts[bisect(starts, end) - 1]] += 1
        if seen[start] <= _MOST_RUN_ONS_IN_A_SENTENCE:
            yield start, end


def _opens(found: re.Match, lexicon: Lexicon) -> bool:
    """Return whether the matched space seems to start a new sentence.

    A name must not start one, as a sentence that is cut off before a name can read as an attack.
    """
    if _UNFINISHED.search(found.string, max(0, found.start() - 6), found.start()):
        return False
    if not found["word"] or found["word"].lower() in _OPENERS:
        return True
    return sum(not lexicon.is_common(word) for word in re.findall(r"\w+", found["rest"])) > 1
