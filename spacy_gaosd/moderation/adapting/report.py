"""The report on whether adapting helped, measured on held-out decisions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.messages import counted
from ...core.metrics import score_post
from ...core.offsets import Range
from ...core.results import Result
from ...core.stats import Mean, Rate, change_in_auc, change_in_f1, measure_auc, measure_flags_f1
from ..decisions import describe_skipped
from .checks import CheckChange

BETTER, WORSE, UNSURE = "better", "worse", "too few to tell"
_ADVICE = {
    BETTER: "Use the new pipeline.",
    WORSE: "Keep the pipeline that you have.",
    UNSURE: "There is no evidence of a gain or of a loss. Decide on more comments.",
}
# The comments needed of each label. With fewer, a gain may be luck that no interval shows.
_FEWEST_TO_TELL = 10


def _sign(change: Mean) -> int:
    """Return 1 if the whole interval is above zero, -1 if it is below, and otherwise 0."""
    return (change.interval[0] > 0) - (change.interval[1] < 0)


def _rows(name: str, before: object, after: object, change: object = None) -> str:
    last = f"\n  change  {change}" if change else ""
    return f"{name}\n  before  {before}\n  after   {after}{last}"


class SpanChange(NamedTuple):
    """Each post's character F1, in one row for before adapting and one for after."""

    f1s: NDArray[np.float64]

    @classmethod
    def of(cls, gold: Sequence[list[Range]], *results: Sequence[Result]) -> "SpanChange":
        pairs = (zip(own, gold, strict=True) for own in results)
        return cls(np.array([[score_post(a.ranges, b).f1 for a, b in own] for own in pairs]))

    @property
    def gain(self) -> Mean:
        return Mean.normal(self.f1s[1] - self.f1s[0])

    @property
    def signs(self) -> set[int]:
        return {_sign(self.gain)} if self.f1s.shape[1] >= _FEWEST_TO_TELL else set()

    def describe(self) -> list[str]:
        name = f"Character F1 of the marked words, in {counted(self.f1s.shape[1], 'comments')}"
        before, after = (f"{100 * own.mean():.1f}" for own in self.f1s)
        return [_rows(name, before, after, self.gain)]


class FlagChange(NamedTuple):
    """The labelled comments' scores and flags, before and after adapting."""

    is_toxic: NDArray[np.bool_]
    # These have a row for before, and one for after.
    scores: NDArray[np.float64]
    flags: NDArray[np.bool_]
    folds: ArrayLike = 0

    @classmethod
    def of(
        cls, is_toxic: Sequence[bool], folds: ArrayLike, *results: Sequence[Result]
    ) -> "FlagChange":
        scores = np.array([[one.score for one in own] for own in results])
        flags = np.array([[one.is_flagged for one in own] for own in results])
        return cls(np.array(is_toxic), scores, flags, folds)

    @property
    def gain(self) -> Mean:
        return change_in_auc(self.scores[0], self.scores[1], self.is_toxic, self.folds)

    @property
    def gain_in_f1(self) -> Mean:
        return change_in_f1(self.flags[0], self.flags[1], self.is_toxic)

    @property
    def signs(self) -> set[int]:
        signs = {_sign(self.gain), _sign(self.gain_in_f1)}
        is_enough = min(self.is_toxic.sum(), (~self.is_toxic).sum()) >= _FEWEST_TO_TELL
        return signs if is_enough else signs - {1}

    def describe(self) -> list[str]:
        toxic, clean = self.flags[:, self.is_toxic], self.flags[:, ~self.is_toxic]
        lines = [
            _rows("Recall", *map(Rate.of, toxic)),
            _rows("False positives", *map(Rate.of, clean)),
        ]
        if toxic.size and clean.size:
            f1s = [f"{100 * measure_flags_f1(own, self.is_toxic):.1f}" for own in self.flags]
            auc = measure_auc(self.scores[0], self.is_toxic)
            lines.append(_rows("F1 of the flag", f1s[0], f1s[1], self.gain_in_f1))
            # Each fold has its own model, so the scores after adapting have no common AUC.
            lines.append(f"AUC\n  before  {100 * auc:.1f}\n  change  {self.gain}")
        return lines


@dataclass
class Adaptation:
    """What `adapt` learnt, and whether it helped. Print it to read it."""

    trained_on: int  # The decisions that the pipeline had not learnt before.
    remembered: int  # Those of earlier rounds.
    spans: SpanChange | None
    flags: FlagChange | None
    checks: Sequence[CheckChange] = ()
    skipped: Counter[str] = field(default_factory=Counter)
    skipped_files: Mapping[str, str] = field(default_factory=dict)
    is_saved: bool = False

    @property
    def gain(self) -> Mean:
        """The change in AUC or, for a corpus that has only spans, in character F1."""
        change = self.flags or self.spans
        assert change
        return change.gain

    @property
    def verdict(self) -> str:
        signs = {sign for change in (self.spans, self.flags) if change for sign in change.signs}
        if -1 in signs or any(check.is_worse for check in self.checks):
            return WORSE
        return BETTER if 1 in signs else UNSURE

    def __str__(self) -> str:
        earlier = f", and {self.remembered:,} of earlier rounds" if self.remembered else ""
        lines = [
            f"Learnt from {counted(self.trained_on, 'decisions')}{earlier}.",
            "Each quarter of them was held out in turn. With 95% intervals:",
            *(line for one in (self.flags, self.spans) if one for line in one.describe()),
            *map(str, self.checks),
            *describe_skipped(self.skipped, self.skipped_files),
            f"Verdict: {self.verdict}. {_ADVICE[self.verdict]}",
        ]
        return "\n".join(lines)
