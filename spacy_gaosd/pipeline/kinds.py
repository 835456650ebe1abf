"""A site's rules for the kinds of toxicity: which to ignore, and which have their own threshold."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ..core.decoding import Probabilities
from ..core.errors import InputError, require_range
from ..core.results import TOXIC


def require_kinds(settings: Mapping[str, Any], labels: Sequence[str]) -> None:
    """Check that `ignore` and `kind_thresholds` name only scored kinds, with valid thresholds."""
    ignored, thresholds = settings["ignore"], settings["kind_thresholds"]
    if isinstance(ignored, str):
        raise InputError(f"ignore must be a list of kinds, such as [{ignored!r}].")
    kinds = [label for label in labels if label != TOXIC]
    for kind in [*ignored, *thresholds]:
        if kind not in kinds:
            scored = ", ".join(kinds) or "no kind"
            raise InputError(f"{kind!r} is not a kind of this pipeline. It scores {scored}.")
    for kind, threshold in thresholds.items():
        require_range(f"The threshold for {kind}", threshold, 0, 1)


def without_kinds(
    scores: Probabilities, labels: Sequence[str], kinds: Collection[str]
) -> Probabilities:
    """Return each row's toxic score, scaled down by how far these kinds outscore the others.

    With `profanity` among them, mere swearing scores near 0, and abuse that swears stays high.
    """
    if not kinds:
        return scores[:, 0]
    is_dropped = np.array([label in kinds for label in labels[1:]])
    dropped, kept = (
        scores[:, 1:].max(1, initial=0, where=own) for own in (is_dropped, ~is_dropped)
    )
    return scores[:, 0] * (1 - (dropped - kept).clip(min=0))


def margins_over_flag(
    scores: Probabilities, labels: Sequence[str], settings: Mapping[str, Any]
) -> Probabilities:
    """Return each row's largest margin over its flag thresholds. Above 0, the row is flagged.

    A kind with its own threshold is judged by that alone.
    """
    ignored = settings["ignore"]
    own = {
        kind: value for kind, value in settings["kind_thresholds"].items() if kind not in ignored
    }
    general = without_kinds(scores, labels, [*ignored, *own]) - settings["flag_threshold"]
    by_kind = [scores[:, labels.index(kind)] - threshold for kind, threshold in own.items()]
    return np.max([general, *by_kind], 0)
