"""Mapping a pipeline's scores to Perspective's scale, which its clients' thresholds assume."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import srsly
from spacy.language import Language

from ..core.results import TOXIC
from .loading import find_tagger

LABEL_OF = {
    "TOXICITY": TOXIC,
    "INSULT": "insult",
    "PROFANITY": "profanity",
    "THREAT": "threat",
    "IDENTITY_ATTACK": "identity_attack",
    "SEXUALLY_EXPLICIT": "sexual",
}
# The scale's key in a pipeline's meta. `gaosd threshold --perspective` fits the scale.
SCALE_KEY = "perspective_scale"
_LEGACY_SCALE = Path(__file__).parent / "legacy" / "perspective_scale.json"
# For each label, some of our scores and Perspective's at the same ranks, both rising.
Scale = Mapping[str, Sequence[Sequence[float]]]


def read_scale(nlp: Language) -> Scale:
    """Return the pipeline's own scale, or else the legacy one. A calibrated pipeline needs none."""
    if SCALE_KEY in nlp.meta or find_tagger(nlp).model.settings.has_smooth_max:
        return nlp.meta.get(SCALE_KEY, {})
    return srsly.read_json(_LEGACY_SCALE)


def to_perspective(scale: Scale, label: str, score: float) -> float:
    """Interpolate a score on the scale. It is unchanged if the scale lacks the label."""
    ours, theirs = scale.get(label, [[], []])
    return float(np.interp(score, [0, *ours, 1], [0, *theirs, 1]))
