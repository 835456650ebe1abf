"""Whether adapting helped, on what it did not learn from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.intervals import Mean, Rate, change_in_auc, measure_auc
from ...core.metrics import score_post
from ...core.posts import Post
from ...moderation.decisions import describe_skipped
from ...pipeline.prediction import Predictor

BETTER, WORSE, MIXED, UNSURE = "better", "worse", "mixed", "too few to tell"
_ADVICE = {
    BETTER: "Use the new pipeline.",
    WORSE: "Keep the pipeline that you have.",
    MIXED: "It gains in one way and loses in another. Calibrate it, and compare again.",
    UNSURE: "There is no evidence of a gain or of a loss. Decide on more comments.",
}
# Of each label. With fewer, an interval from the normal curve means little.
_FEWEST_TO_TELL = 10


def _sign(change: Mean) -> int:
    return (change.interval[0] > 0) - (change.interval[1] < 0)


def _rows(name: str, before: object, after: object) -> str:
    return f"{name}\n  before  {before}\n  after   {after}"


class SpanChange(NamedTuple):
    """Each is a pair: before, and after."""

    f1s: Sequence[list[float]]
    unmarked_posts_marked: Sequence[Rate]

    @classmethod
    def of(cls, posts: Sequence[Post], *predictors: Predictor) -> "SpanChange":
        f1s, marked, texts = [], [], [post.text for post in posts]
        for predictor in predictors:
            results = predictor.for_each(texts, predictor.results, "Held out")
            pairs = [(own.ranges, post.ranges) for own, post in zip(results, posts, strict=True)]
            f1s.append([score_post(*pair).f1 for pair in pairs])
            marked.append(Rate.of(found for found, gold in pairs if not gold))
        return cls(f1s, marked)

    @property
    def gain(self) -> Mean:
        return Mean.of(np.subtract(self.f1s[1], self.f1s[0]))

    @property
    def signs(self) -> set[int]:
        return {_sign(self.gain)}

    def describe(self) -> list[str]:
        return [
            _rows("Character F1", *map(Mean.of, self.f1s)),
            f"  change  {self.gain}",
            _rows("Posts with no gold span that get one", *self.unmarked_posts_marked),
        ]


class FlagChange(NamedTuple):
    is_toxic: NDArray[np.bool_]
    # These have a row for before, and one for after.
    scores: NDArray[np.float64]
    flags: NDArray[np.bool_]
    thresholds: tuple[float, float]

    @property
    def gain(self) -> Mean:
        return change_in_auc(self.scores[0], self.scores[1], self.is_toxic)

    @property
    def signs(self) -> set[int]:
        """Those of the changes in ranking, in toxic comments caught, and in clean ones passed."""
        before, after = (self.flags == self.is_toxic).astype(int)
        sides = [(after - before)[own] for own in (self.is_toxic, ~self.is_toxic)]
        signs = {_sign(Mean.normal(own)) for own in sides if len(own) >= _FEWEST_TO_TELL}
        if min(map(len, sides)) < _FEWEST_TO_TELL:
            # A gain on one side may hide a loss on the side that is too small to show it.
            return signs - {1}
        return signs | {_sign(self.gain)}

    def describe(self) -> list[str]:
        toxic, clean = self.flags[:, self.is_toxic], self.flags[:, ~self.is_toxic]
        lines = [
            _rows("Toxic comments caught", *map(Rate.of, toxic)),
            _rows("Clean comments wrongly flagged", *map(Rate.of, clean)),
        ]
        if toxic.size and clean.size:
            aucs = (f"{100 * measure_auc(own, self.is_toxic):.1f}" for own in self.scores)
            lines += [_rows("AUC", *aucs), f"  change  {self.gain}"]
        if len(set(self.thresholds)) > 1:
            lines.append(_rows("Flag threshold", *(f"{own:.2f}" for own in self.thresholds)))
        return lines


@dataclass
class Adaptation:
    trained_on: int
    held_out: int
    spans: SpanChange | None
    flags: FlagChange | None
    harmless_marked: Sequence[Rate]  # Of the audit's sentences, before and after.
    skipped: Counter[str] = field(default_factory=Counter)

    @property
    def gain(self) -> Mean:
        """In character F1 if the pipeline was fine-tuned on spans, and otherwise in AUC."""
        change = self.spans or self.flags
        assert change
        return change.gain

    @property
    def verdict(self) -> str:
        signs = {sign for change in (self.spans, self.flags) if change for sign in change.signs}
        if -1 in signs:
            return MIXED if 1 in signs else WORSE
        return BETTER if 1 in signs else UNSURE

    @property
    def has_gain(self) -> bool:
        return self.verdict == BETTER

    def __str__(self) -> str:
        held_out = f"{self.held_out:,}" if self.spans else "each quarter in turn"
        before, after = self.harmless_marked
        lines = [
            f"Trained on {self.trained_on:,} posts, and held out {held_out}. With 95% intervals:",
            *(line for one in (self.flags, self.spans) if one for line in one.describe()),
            _rows("Harmless identity sentences marked", before, after),
            *describe_skipped(self.skipped),
            f"Verdict: {self.verdict}. {_ADVICE[self.verdict]}",
        ]
        if after.interval[0] > before.interval[1]:
            lines.append("Warning: it marks more harmless mentions of groups. Run `gaosd audit`.")
        return "\n".join(lines)
