"""Fitting our scores to Perspective's on half of its published sample, and checking on the rest."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from ..core.posts import text_hash
from ..core.results import TOXIC
from ..core.stats import Rate
from ..formats.tables import read_columns
from ..pipeline.loading import analyze_texts, find_tagger
from ..pipeline.perspective_scale import LABEL_OF, Scale, to_perspective
from .data.comments import parse_share

_LEVELS = [step / 10 for step in range(1, 10)]
_THRESHOLDS = (0.5, 0.8, 0.9)
# A level is left out of the scale if it has fewer texts than this above it or below it.
_FEWEST = 5

# For each label, our scores and Perspective's, of shape (2, texts).
Pairs = dict[str, NDArray[np.float64]]


def score_sample(nlp: Language, path: Path) -> tuple[Pairs, Pairs]:
    """Score Perspective's sample, and return one half to fit on and one half to check on."""
    names = {label: name for name, label in LABEL_OF.items()} | {TOXIC: "TOXICITY@6"}
    labels = [label for label in find_tagger(nlp).comment_labels if label in names]
    rows = [
        *read_columns(path, [("comment_text", "text"), *(names[one].lower() for one in labels)])
    ]
    texts = [cells[0].strip() for _, cells in rows]
    theirs = np.array([[parse_share(one, place) for one in cells[1:]] for place, cells in rows])
    results = analyze_texts(nlp, texts, "Perspective's sample")
    pairs = {
        label: np.array([[one.scores[label] for one in results], own])
        for label, own in zip(labels, theirs.T, strict=True)
    }
    is_first = np.array([text_hash(text) % 2 == 0 for text in texts])
    first, second = (
        {label: own[:, half] for label, own in pairs.items()} for half in (is_first, ~is_first)
    )
    return first, second


def fit_scale(pairs: Pairs) -> Scale:
    """For each Perspective level, find our score that the same number of texts exceed."""
    scale = {}
    for label, (ours, theirs) in pairs.items():
        below = {level: int((theirs < level).sum()) for level in _LEVELS}
        points = {
            float(f"{np.quantile(ours, count / len(ours)):.4g}"): level
            for level, count in below.items()
            if min(count, len(ours) - count) >= _FEWEST
        }
        scale[label] = [[*points], [*points.values()]]
    return scale


def measure_agreement(scale: Scale, pairs: Pairs) -> dict[str, Any]:
    """Count how often we and Perspective put a text on the same side of each threshold."""
    report: dict[str, Any] = {}
    for label, (raw, theirs) in pairs.items():
        ours = np.array([to_perspective(scale, label, score) for score in raw])
        report[label] = {
            str(least): {
                "agree": Rate.of((ours >= least) == (theirs >= least)),
                "of_theirs_we_pass": Rate.of(ours[theirs >= least] >= least),
                "of_ours_they_pass": Rate.of(theirs[ours >= least] >= least),
            }
            for least in _THRESHOLDS
        }
    return report
