"""Fitting our scores to Perspective's on half of its published sample, and checking on the rest."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from ...core.posts import text_hash
from ...core.results import TOXIC
from ...core.stats import Rate
from ...pipeline.loading import analyze_texts
from ...server.perspective_scale import LABEL_OF, Scale, to_perspective
from ...training.data.sources import Source, read_source

_LEVELS = [step / 10 for step in range(1, 10)]
_THRESHOLDS = (0.5, 0.8, 0.9)
# A level with fewer texts on one side of it is left out.
_FEWEST = 5

# For each label, our scores and Perspective's, of shape (2, texts).
Pairs = dict[str, NDArray[np.float64]]


def score_sample(nlp: Language, source: Source, assets: Path) -> tuple[Pairs, Pairs]:
    """The half to fit on, and the half to check on."""
    columns = {label: name for name, label in LABEL_OF.items()} | {TOXIC: "TOXICITY@6"}
    posts = read_source(source.model_copy(update={"labels": columns}), assets)
    results = analyze_texts(nlp, [post.text for post in posts], "Perspective's sample")
    theirs = [{**post.cats, TOXIC: post.toxicity} for post in posts]
    pairs = {
        label: np.array([[one.scores[label] for one in results], [one[label] for one in theirs]])
        for label in results[0].scores
    }
    is_first = np.array([text_hash(post.text) % 2 == 0 for post in posts])
    first, second = (
        {label: own[:, half] for label, own in pairs.items()} for half in (is_first, ~is_first)
    )
    return first, second


def fit_scale(pairs: Pairs) -> Scale:
    """As many texts are to pass each level as do for Perspective."""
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


def measure_agreement(pairs: Pairs) -> dict[str, Any]:
    """At each threshold, on the scale that the server uses."""
    report: dict[str, Any] = {}
    for label, (raw, theirs) in pairs.items():
        ours = np.array([to_perspective(label, score) for score in raw])
        report[label] = {
            str(least): {
                "agree": Rate.of((ours >= least) == (theirs >= least)),
                "of_theirs_we_pass": Rate.of(ours[theirs >= least] >= least),
                "of_ours_they_pass": Rate.of(theirs[ours >= least] >= least),
            }
            for least in _THRESHOLDS
        }
    return report
