"""Choosing the flag threshold on a site's own labelled comments."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from ..core.errors import InputError
from ..core.intervals import Rate, WeightedRate, weighted_rate
from ..core.posts import text_hash
from ..core.results import TOXIC
from ..formats.comment_files import ReadOptions, TextKeys, open_comments
from ..formats.files import PLOT, replacing_pipeline, require_replaceable_by_pipeline
from ..pipeline.loading import (
    ModelSource,
    copy_pipeline,
    find_tagger,
    set_setting,
    with_kind_rules,
    with_phrases,
)
from ..pipeline.thresholds import threshold_for_rate
from .decisions import DecisionReader, describe_skipped
from .routing import Router
from .scored_rows import score_rows

_FOLDS = 5


class Scored(NamedTuple):
    score: float
    is_toxic: bool
    fold: int
    weight: float = 1.0


@dataclass
class Calibration:
    max_fpr: float
    flag_threshold: float
    false_flags: Rate | WeightedRate
    recall: Rate | WeightedRate
    precision: Rate | WeightedRate
    skipped: Counter[str]
    kind: str | None = None
    warnings: Sequence[str] = ()

    @property
    def clean_needed(self) -> int:
        """With fewer, even no false flag at all would not rule out a higher rate, at 95%."""
        return math.ceil(math.log(0.05) / math.log1p(-self.max_fpr))

    @property
    def has_too_few(self) -> bool:
        return self.false_flags.total < self.clean_needed

    def __str__(self) -> str:
        name = f"Threshold for {self.kind}" if self.kind else "Flag threshold"
        lines = [
            f"{name} {self.flag_threshold:.4f}. Held out, with 95% intervals:",
            f"  False flags  {self.false_flags}",
            f"  Recall       {self.recall}",
            f"  Precision    {self.precision}",
            *describe_skipped(self.skipped),
            *(f"Warning: {warning}" for warning in self.warnings),
        ]
        if self.has_too_few:
            lines.append(
                f"Too few comments: {self.false_flags.total:,} clean ones cannot show a rate of "
                f"{100 * self.max_fpr:g}%. That takes at least {self.clean_needed:,}."
            )
        return "\n".join(lines)


def calibrate(
    source: str | Path,
    *,
    output: str | Path,
    model: ModelSource = None,
    max_fpr: float = 0.01,
    label_key: str | None = None,
    text_key: TextKeys = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    kind: str | None = None,
    ignore: Sequence[str] = (),
    kind_thresholds: Mapping[str, float] | None = None,
    allow: Sequence[str] = (),
    deny: Sequence[str] = (),
) -> Calibration:
    """Save a copy of the pipeline that flags at most `max_fpr` of the file's clean comments.

    With `kind`, the labels say whether a comment is of that kind, and its own threshold is chosen.
    """
    if not 0 < max_fpr < 1:
        raise InputError(f"--max-fpr is a share between 0 and 1, such as 0.01, not {max_fpr}.")
    require_replaceable_by_pipeline(Path(output), inputs=[model])
    with open_comments(source, ReadOptions(text_key, format, encoding, sheet)) as file:
        reader = DecisionReader(file, label_key, kind)
        nlp = with_phrases(
            with_kind_rules(copy_pipeline(model), ignore, kind_thresholds), allow, deny
        )
        comments, warnings = _score(_scoring_for(nlp, kind), reader, kind)

    n_toxic = sum(one.is_toxic for one in comments)
    if not 0 < n_toxic < len(comments):
        raise InputError(
            f"{file.name} has {len(comments) - n_toxic:,} clean and {n_toxic:,} toxic comments: "
            "too few. Calibrating needs both kinds."
        )
    scores, is_toxic, _, weights = map(np.array, zip(*comments, strict=True))
    threshold = threshold_for_rate(scores[~is_toxic], max_fpr, weights[~is_toxic])
    if kind:
        with_kind_rules(nlp, [], {kind: threshold})
    else:
        set_setting(nlp, "flag_threshold", threshold)
    with replacing_pipeline(Path(output)) as draft:
        nlp.to_disk(draft)
        # The light install has none.
        if find_spec("matplotlib"):
            from .roc_plot import draw_trade_off

            draw_trade_off(draft / PLOT, scores, is_toxic, weights, threshold)
    false_flags, recall, precision = _cross_validate(comments, max_fpr)
    return Calibration(
        max_fpr, threshold, false_flags, recall, precision, reader.skipped, kind, warnings
    )


def _score(
    nlp: Language, reader: DecisionReader, kind: str | None
) -> tuple[list[Scored], list[str]]:
    """The comments of a fair sample, if the file has one, and why the rates may be biased."""
    fair: list[Scored] = []
    worst: list[Scored] = []
    layer, learnt = find_tagger(nlp).model.site_layer, 0
    # A row's label says nothing of its replies.
    for row in score_rows(Router(nlp), reader.file, with_replies=False):
        if decision := reader.read(row):
            text, score = row.result.text, row.result.scores[kind or TOXIC]
            one = Scored(score, decision.is_toxic, text_hash(text) % _FOLDS, decision.weight or 1)
            (fair if decision.weight else worst).append(one)
            learnt += layer.learnt_label(text) is not None
    warnings = []
    if fair and worst:
        reader.skipped["from the top of a queue"] = len(worst)
    elif worst:
        warnings.append(
            "the top of a queue is no fair sample, so the threshold is too high. "
            "Decide on the comments of `gaosd scan --sample`."
        )
    if learnt and not kind:
        warnings.append(
            f"the pipeline was adapted on {learnt:,} of these comments, so the rates flatter it "
            "and the threshold is too low. Calibrate on a new sample."
        )
    return fair or worst, warnings


def _scoring_for(nlp: Language, kind: str | None) -> Language:
    """A pipeline whose scores are those that the chosen threshold will be applied to."""
    settings = find_tagger(nlp).cfg
    if kind in settings["ignore"]:
        raise InputError(f"{kind} is ignored, so a threshold for it would do nothing.")
    apart = [*settings["kind_thresholds"], *([kind] if kind else [])]
    return with_kind_rules(copy_pipeline(nlp), apart, None) if apart else nlp


def _cross_validate(comments: list[Scored], max_fpr: float) -> list[Rate | WeightedRate]:
    """Judge each fold by the threshold that the others choose, so every comment is held out."""
    scores, is_toxic, folds, weights = map(np.array, zip(*comments, strict=True))
    others = [(folds != fold) & ~is_toxic for fold in range(_FOLDS)]
    thresholds = [threshold_for_rate(scores[own], max_fpr, weights[own]) for own in others]
    is_flagged = scores > np.array(thresholds)[folds]
    rates = [(is_flagged, ~is_toxic), (is_flagged, is_toxic), (is_toxic, is_flagged)]
    return [weighted_rate(outcomes[among], weights[among]) for outcomes, among in rates]
