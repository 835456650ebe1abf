"""Splitting text into sentences and clauses. Each boundary depends only on nearby characters."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from .offsets import Range, RangeArray, trim
from .ragged import Cuts, RaggedText, owners_of

_BEYOND_ASCII = "".join(map(chr, range(0x80, 0x10000)))
# Other scripts' full stops, which abbreviate nothing and need no space after them.
_STOPS = "".join(regex.findall(r"(?V1)[\p{Sentence_Terminal}--\p{Emoji}]", _BEYOND_ASCII))
# Initials, titles and "..." end nothing, though a capital after "..." starts a sentence.
_END = re.compile(
    rf"""[.!?\n{_STOPS}](?:
        (?<=\n)
        | (?<=[^.!?\n])[{_STOPS}”’」』）]*+
        | (?<!(?<![^\s.(])[A-HJ-Z]\.)(?<!\.[a-z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs)\.)(?<!\bMrs\.)(?<!\.\.)
          ["'”’)\]]{{0,3}}\s
        | (?<=\.\.)["'”’)\]]{{0,3}}\s++(?=[A-Z])
    )\s*+""",
    re.VERBOSE,
)
_CLAUSE = re.compile(r"\S.*?(?:(?=[,;:]\s|\s[-–—]+\s)|$)", re.DOTALL)
_LINE_BREAK, _SPACE = re.compile(r"\n"), re.compile(r"\s")
# In pieces. Longer sentences are split, or a mean over their pieces would dilute an attack.
_LONGEST = 96
_FEWEST_WORDS_IN_A_CLAUSE = 3


class Sentences(NamedTuple):
    """The sentence boundaries of a batch. Each text has at least one, possibly empty, sentence."""

    cuts: Cuts  # Groups the pieces by sentence.
    by_text: Cuts  # Groups the sentences by text.

    @property
    def owners(self) -> Cuts:
        return owners_of(self.by_text)


def split_sentences(text: str) -> list[Range]:
    """Return the range of each sentence, including the white space that follows it."""
    return list(pairwise(sorted({0, *(found.end() for found in _END.finditer(text)), len(text)})))


def find_sentences(joined: RaggedText, pieces: RangeArray) -> Sentences:
    """Group a batch's pieces into sentences, and split very long ones into equal parts."""
    ends = [found.end() for found in _END.finditer(joined.text)]
    starts = np.searchsorted(pieces[:, 0], ends)
    text_cuts = joined.cuts(pieces)
    cuts = np.union1d(starts, text_cuts)
    long = np.flatnonzero(np.diff(cuts) > _LONGEST)
    inner = [np.setdiff1d(cuts, text_cuts), *(_even_cuts(*cuts[i : i + 2]) for i in long)]
    inside = np.sort(np.concatenate(inner))
    by_text = np.arange(len(text_cuts)) + np.searchsorted(inside, text_cuts)
    return Sentences(np.sort(np.concatenate([inside, text_cuts])), by_text)


def place_sentences(text: str, edges: list[Range]) -> list[Range]:
    """Widen a text's sentence ranges to cover what the model skipped, such as links and tags."""
    cuts = [0]
    for (_, end), (start, _) in pairwise(edges):
        gap = _LINE_BREAK.search(text, end, start) or _SPACE.search(text, end, start)
        cuts.append(gap.start() if gap else start)
    return [trim(text, start, end) for start, end in pairwise([*cuts, len(text)])]


def _even_cuts(first: int, stop: int) -> Cuts:
    parts = -((first - stop) // _LONGEST)
    return first + np.arange(1, parts) * (stop - first) // parts


def find_clause(text: str, sentence: Range, place: int) -> Range:
    """Return the clause around an offset, or the whole sentence if that clause is too short."""
    for found in _CLAUSE.finditer(text, *sentence):
        if place < found.end() and len(re.findall(r"\w+", found[0])) >= _FEWEST_WORDS_IN_A_CLAUSE:
            return found.span() if found.start() <= place else sentence
    return sentence
