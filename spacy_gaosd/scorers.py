"""The components' scorers."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.pipeline.spancat import spancat_score
from spacy.training import Example
from spacy.util import registry

from .metrics import score_posts
from .span_groups import GENERATED_KEY, read_ranges


@registry.scorers("spacy-gaosd.ToxicSpanScorer.v1")
def make_toxic_span_scorer() -> Callable[..., dict[str, Any]]:
    return score_toxic_spans


def score_toxic_spans(examples: Iterable[Example], *, spans_key: str, **_: Any) -> dict[str, Any]:
    """spancat's exact-match scores, and the character metric.

    Like spancat's scorer, skip examples whose reference lacks the span group.
    """
    annotated = [example for example in examples if spans_key in example.reference.spans]
    scores = spancat_score(annotated, spans_key=spans_key)
    names = [f"spans_{spans_key}_char_{suffix}" for suffix in "prf"]
    if not annotated:
        return scores | dict.fromkeys(names)
    char_scores = score_posts(
        (read_ranges(example.predicted, spans_key) for example in annotated),
        (read_ranges(example.reference, spans_key) for example in annotated),
    )
    return scores | dict(zip(names, char_scores, strict=True))


@registry.scorers("spacy-gaosd.DetectorScorer.v1")
def make_detector_scorer() -> Callable[..., dict[str, Any]]:
    return score_detector


def score_detector(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    hits = [
        (example.predicted.cats.get(GENERATED_KEY, 0) >= 0.5) == (label >= 0.5)
        for example in examples
        if (label := example.reference.cats.get(GENERATED_KEY)) is not None
    ]
    accuracy = sum(hits) / len(hits) if hits else None
    return {"cats_generated_accuracy": accuracy, "cats_generated_posts": len(hits)}
