"""The component's scorer."""

from collections.abc import Iterable
from typing import Any

from spacy.pipeline.spancat import spancat_score
from spacy.training import Example

from ..core.metrics import score_posts
from ..formats.span_groups import read_predicted, read_ranges


def score_toxic_spans(examples: Iterable[Example], *, spans_key: str, **_: Any) -> dict[str, Any]:
    """Return spancat's exact-match scores, and the character precision, recall and F1.

    Like spancat's scorer, skip examples whose reference lacks the span group.
    """
    annotated = [example for example in examples if spans_key in example.reference.spans]
    scores = spancat_score(annotated, spans_key=spans_key)
    names = [f"spans_{spans_key}_char_{suffix}" for suffix in "prf"]
    if not annotated:
        return scores | dict.fromkeys(names)
    char_scores = score_posts(
        (read_predicted(example.predicted, spans_key) for example in annotated),
        (read_ranges(example.reference, spans_key) for example in annotated),
    )
    return scores | dict(zip(names, char_scores, strict=True))
