"""Second readings: scoring parts of a comment again, alone, where one pass could miss abuse."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..core.disguises.lexicon import Lexicon
from ..core.disguises.web_text import read_addresses
from ..core.loose_sentences import find_broken_sentences, find_run_ons
from ..core.results import Result, Sentence


class _Part(NamedTuple):
    start: int
    end: int
    text: str
    is_address: bool = False


def with_second_readings(
    results: Sequence[Result], score: Callable[[list[str]], Sequence[Result]], lexicon: Lexicon
) -> list[Result]:
    """Score mentions, links, run-on sentences and broken lines again, and merge the results.

    This can raise a comment's scores and add spans, but it never lowers or removes any.
    """
    parts = [(i, part) for i, one in enumerate(results) for part in _find_parts(one.text, lexicon)]
    again = defaultdict(list)
    for (owner, part), result in zip(parts, score([one.text for _, one in parts]), strict=True):
        if not part.is_address:
            again[owner].append((part.start, result))
        # A harmless mention or link must not move a score.
        elif result.is_flagged:
            again[owner].append((part.start, _over_whole(result, part.end - part.start)))
    return [one.raised_by(again[i]) if i in again else one for i, one in enumerate(results)]


def _over_whole(result: Result, length: int) -> Result:
    """Stretch the result for the words in a mention or link over the whole of it, as written."""
    worst = sorted(result.spans, key=lambda span: span.score)[-1:]
    spans = [span._replace(start=0, end=length) for span in worst]
    return result._replace(spans=spans, sentences=[Sentence(0, length, result.score, True)])


def _find_parts(text: str, lexicon: Lexicon) -> Iterator[_Part]:
    for start, end, words in read_addresses(text, lexicon):
        yield _Part(start, end, words, is_address=True)
    for start, end in find_run_ons(text, lexicon):
        yield _Part(start, end, text[start:end])
    for start, end in find_broken_sentences(text):
        yield _Part(start, end, text[start:end].replace("\n", " "))
