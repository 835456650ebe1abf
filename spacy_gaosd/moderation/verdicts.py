"""What a pipeline says of a comment, as plain values."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..offsets import Range
from ..pipeline.tagging import find_tagger
from ..progress import progress_bar
from ..span_groups import CATS_KEY


class Verdict(NamedTuple):
    score: float
    is_flagged: bool
    ranges: list[Range]
    span_scores: list[float]
    types: list[str]


def read_verdict(doc: Doc, key: str) -> Verdict:
    attrs = doc.spans[key].attrs
    ranges = [(start, end) for start, end in attrs["offsets"]]
    return Verdict(
        doc.cats[CATS_KEY], attrs["flagged"], ranges, attrs["scores"].tolist(), attrs["types"]
    )


def judge_batch(nlp: Language, texts: Iterable[str]) -> list[Verdict]:
    """The vocabulary forgets the batch's words afterwards, so memory stays flat."""
    key = find_tagger(nlp).key
    with nlp.memory_zone():
        return [read_verdict(doc, key) for doc in nlp.pipe(texts)]


def judge(nlp: Language, texts: Sequence[str], label: str) -> list[Verdict]:
    def batches() -> Iterator[Verdict]:
        with progress_bar(label, len(texts), "comments") as bar:
            for batch in minibatch(texts, nlp.batch_size):
                yield from judge_batch(nlp, batch)
                bar.update(len(batch))

    return list(batches())
