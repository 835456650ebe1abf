"""Parts of a comment that are scored again, apart, because the first reading could miss abuse."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..core.disguises.lexicon import Lexicon
from ..core.disguises.web_text import read_addresses
from ..core.results import Result
from ..core.sentences import split_sentences

_LINE_BREAK = re.compile(r"[\n\r]")


class _Part(NamedTuple):
    owner: int
    start: int
    end: int
    text: str
    is_address: bool


def with_second_readings(
    results: Sequence[Result], score: Callable[[list[str]], Sequence[Result]], lexicon: Lexicon
) -> list[Result]:
    """A second reading can raise a comment's scores and add spans. It takes nothing away."""
    parts = [
        part for owner, one in enumerate(results) for part in _find_parts(owner, one.text, lexicon)
    ]
    again: dict[int, list[tuple[int, Result]]] = {}
    for part, result in zip(parts, score([part.text for part in parts]), strict=True):
        if part.is_address and result.is_flagged:
            worst = max(result.spans, key=lambda span: span.score, default=None)
            whole = [worst._replace(start=0, end=part.end - part.start)] if worst else []
            result = result._replace(spans=whole, milder=())
        # A harmless mention or link must not move a score.
        if result.is_flagged or not part.is_address:
            again.setdefault(part.owner, []).append((part.start, result))
    return [one.raised_by(again[i]) if i in again else one for i, one in enumerate(results)]


def _find_parts(owner: int, text: str, lexicon: Lexicon) -> Iterator[_Part]:
    for start, end, words in read_addresses(text, lexicon):
        yield _Part(owner, start, end, words, True)
    if "\n" in text:
        # A line break ends a sentence at first, so that the next line cannot water it down.
        on_one_line = _LINE_BREAK.sub(" ", text)
        for start, end in split_sentences(on_one_line):
            if "\n" in text[start:end].strip():
                yield _Part(owner, start, end, on_one_line[start:end], False)
