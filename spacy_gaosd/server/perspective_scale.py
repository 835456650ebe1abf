"""Our scores on Perspective's scale, which its clients' thresholds assume."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ..core.results import TOXIC

LABEL_OF = {
    "TOXICITY": TOXIC,
    "INSULT": "insult",
    "PROFANITY": "profanity",
    "THREAT": "threat",
    "IDENTITY_ATTACK": "identity_attack",
    "SEXUALLY_EXPLICIT": "sexual",
}
# `gaosd check-server --scale` fits it, for the accurate pipeline.
SCALE = Path(__file__).with_suffix(".json")
# For each label, some of our scores and Perspective's at the same ranks, both rising.
Scale = Mapping[str, Sequence[Sequence[float]]]


def to_perspective(label: str, score: float) -> float:
    ours, theirs = _read_scale()[label]
    return float(np.interp(score, [0, *ours, 1], [0, *theirs, 1]))


@cache
def _read_scale() -> Scale:
    return json.loads(SCALE.read_text(encoding="utf-8"))
