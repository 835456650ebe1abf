"""A pipeline's output for a comment. The Doc, a scan's rows and the queue page all show it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .offsets import Range, merge_ranges

OK, UNSUPPORTED_LANGUAGE = "ok", "unsupported_language"
TOXIC = "toxic"

_NOT_SPACE = re.compile(r"\S")


class ToxicSpan(NamedTuple):
    start: int
    end: int
    score: float
    type: str


class Sentence(NamedTuple):
    start: int
    end: int
    score: float
    is_flagged: bool


class Result(NamedTuple):
    """One comment's scores, flag, toxic spans and sentences."""

    text: str
    # OK, or why there are no scores to trust: empty, no_text, too_long, malformed, failed or
    # unsupported_language. With the last, it has the scores that the model gave it anyway.
    status: str = OK
    scores: Mapping[str, float] = {}  # Keyed by label, such as "toxic" and "insult".
    is_flagged: bool = False
    spans: Sequence[ToxicSpan] = ()
    language: str = ""  # A code, if the comment is mostly not in the pipeline's own language.
    # In order. Together they cover the whole text, except the white space between them.
    sentences: Sequence[Sentence] = ()

    @property
    def is_scored(self) -> bool:
        return self.status == OK

    @property
    def score(self) -> float:
        return self.scores[TOXIC]

    @property
    def ranges(self) -> list[Range]:
        return [span[:2] for span in self.spans]

    @property
    def toxic_share(self) -> float:
        """The share of the text's characters that are in flagged sentences."""
        flagged = sum(one.end - one.start for one in self.sentences if one.is_flagged)
        return flagged / max(1, len(self.text))

    @property
    def toxic_sentence_share(self) -> float:
        """The share of the text's sentences that are flagged."""
        return sum(one.is_flagged for one in self.sentences) / max(1, len(self.sentences))

    @property
    def masked(self) -> str:
        return mask_ranges(self.text, self.ranges)

    def raised_by(self, others: Sequence[tuple[int, "Result"]]) -> "Result":
        """Merge in other results, keeping the highest of each score and the spans of all.

        Each of the `others` is an offset, and the result for a part of the text that starts there.
        """
        placed = [(0, self), *others]
        return self._replace(
            scores={
                name: max(one.scores.get(name, 0) for _, one in placed) for name in self.scores
            },
            is_flagged=any(one.is_flagged for _, one in placed),
            spans=_join_spans(
                span._replace(start=shift + span.start, end=shift + span.end)
                for shift, one in placed
                for span in one.spans
            ),
            sentences=_raise_sentences(self.sentences, others),
        )

    def to_json(self) -> dict[str, Any]:
        spans = [
            {"start": start, "end": end, "text": self.text[start:end], "score": score, "type": kind}
            for start, end, score, kind in self.spans
        ]
        return {
            "text": self.text,
            "status": self.status,
            "scores": dict(self.scores),
            "flagged": self.is_flagged,
            "spans": spans,
            "masked": self.masked,
            "sentences": [
                {"start": start, "end": end, "score": score}
                for start, end, score, _ in self.sentences
            ],
            "toxic_share": self.toxic_share,
            "toxic_sentence_share": self.toxic_sentence_share,
        }


def _raise_sentences(
    sentences: Sequence[Sentence], others: Sequence[tuple[int, Result]]
) -> list[Sentence]:
    """Raise each sentence's score and flag to the worst of the others' that it overlaps.

    If `sentences` is empty, return the others' sentences.
    """
    moved = [
        one._replace(start=shift + one.start, end=shift + one.end)
        for shift, result in others
        for one in result.sentences
    ]
    raised = list(sentences)
    for start, end, score, is_flagged in moved:
        first = bisect_right(raised, start, key=lambda one: one.end)
        for index in range(first, bisect_left(raised, end, key=lambda one: one.start)):
            own = raised[index]
            raised[index] = Sentence(*own[:2], max(own.score, score), own.is_flagged or is_flagged)
    return raised or moved


def _join_spans(spans: Iterable[ToxicSpan]) -> list[ToxicSpan]:
    """Merge overlapping spans, keeping the score and type of the one that scores highest."""
    joined: list[ToxicSpan] = []
    for span in sorted(spans):
        if joined and span.start < joined[-1].end:
            last = joined.pop()
            highest = max(last, span, key=lambda one: one.score)
            span = highest._replace(start=last.start, end=max(last.end, span.end))
        joined.append(span)
    return joined


def mask_ranges(text: str, ranges: Iterable[Range]) -> str:
    """Replace each character in the ranges with a star, except white space."""
    parts, done = [], 0
    for start, end in merge_ranges(ranges):
        parts += [text[done:start], _NOT_SPACE.sub("*", text[start:end])]
        done = end
    return "".join(parts) + text[done:]
