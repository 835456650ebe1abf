"""A fast check that skips the full search for disguises in the many texts that have none."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from operator import add

from .lexicon import Lexicon
from .look_alikes import fold
from .plain_text import MOST_FRAGMENTS, PlainText, read_alone, reveal
from .run_together import read_run_together
from .tokens import find_tokens

_MOST_CHUNKS = 50_000
_LONGEST_KEPT = 40
# Stands for a token that is a disguise, or that may be part of a spaced word.
_ODD = "\0"
# Punctuation that cannot stand for a letter.
_PUNCTUATION = ".,?:;\"'()"


def reveal_quickly(text: str, lexicon: Lexicon) -> PlainText:
    """Return the same as `reveal`, but call it only if the text may hold a disguise."""
    tokens = list(chain.from_iterable(map(_chunks_of(lexicon).__getitem__, text.split())))
    if (
        _ODD in tokens
        or b"\1\1\1" in bytes(map((1).__eq__, map(len, tokens)))
        or _joins_into_rude(tokens, lexicon)
    ):
        return reveal(text, lexicon)
    return PlainText(text, [])


def _joins_into_rude(tokens: list[str], lexicon: Lexicon) -> bool:
    joined = tokens
    for further in range(1, MOST_FRAGMENTS):
        joined = list(map(add, joined, tokens[further:]))
        if lexicon.rude_beginnings.isdisjoint(joined):
            return False
        if lexicon.has_rude(joined):
            return True
    return False


class _Chunks(dict[str, tuple[str, ...]]):
    """A cache of the lower-case tokens in each run without white space, as most runs recur."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        bare = chunk.lstrip(_PUNCTUATION).rstrip(f"{_PUNCTUATION}!")
        is_known = bare.isascii() and self._lexicon.count(bare)
        is_known = is_known and not read_run_together(bare, self._lexicon)
        tokens = (bare.lower(),) if is_known else tuple(self._read(chunk))
        if len(self) >= _MOST_CHUNKS:
            self.clear()
        if len(chunk) <= _LONGEST_KEPT:
            self[chunk] = tokens
        return tokens

    def _read(self, chunk: str) -> Iterator[str]:
        for token in find_tokens(chunk):
            word = token[0].lower()
            is_odd = any(read_alone(token, self._lexicon)) or len(fold(token[0])) == 1 < len(word)
            yield _ODD if is_odd else word


_chunks_of = lru_cache(maxsize=4)(_Chunks)
