"""Choosing the flag threshold on a site's own labelled comments."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from ..core.errors import InputError
from ..core.posts import text_hash
from ..core.results import TOXIC, Result
from ..core.stats import Rate, WeightedRate, measure_auc, weighted_rate
from ..formats.comment_files import ReadOptions, TextKeys
from ..formats.outputs import PLOT, replacing_pipeline, require_replaceable_by_pipeline
from ..pipeline.legacy.linear_layer import LinearLayer
from ..pipeline.loading import (
    ModelSource,
    copy_pipeline,
    find_tagger,
    set_setting,
    with_kind_rules,
    with_phrases,
)
from ..pipeline.thresholds import threshold_for_rate
from .adapting.lessons import unpack
from .decisions import DecisionReader, describe_skipped, keep_latest
from .routing import Router
from .scored_rows import score_rows

_FOLDS = 5
# In words. Two people seldom write the same comment of this length.
_LONG_COMMENT = 10
# With this many comments of each label, an AUC this low is not bad luck.
_FEWEST_TO_DOUBT, _AUC_IF_REVERSED = 10, 0.25


class _Seen(NamedTuple):
    """What calibration needs from a comment, so that its text need not stay in memory."""

    score: float
    text_hash: int
    is_long: bool

    @classmethod
    def of(cls, result: Result, label: str) -> "_Seen":
        is_long = len(result.text.split(maxsplit=_LONG_COMMENT)) >= _LONG_COMMENT
        return cls(result.scores[label], text_hash(result.text), is_long)


class Scored(NamedTuple):
    """A labelled comment's score, with its cross-validation fold and its sampling weight."""

    score: float
    is_toxic: bool
    fold: int
    weight: float = 1.0


@dataclass
class Calibration:
    """The threshold that `calibrate` chose, and its held-out rates. Print it to read them."""

    max_fpr: float
    flag_threshold: float
    false_flags: Rate | WeightedRate
    recall: Rate | WeightedRate
    precision: Rate | WeightedRate
    skipped: Counter[str]
    skipped_files: Mapping[str, str]
    kind: str | None = None
    warnings: Sequence[str] = ()
    # The same three rates at the threshold that the pipeline had, if it had one.
    before: Sequence[Rate | WeightedRate] = ()

    @property
    def clean_needed(self) -> int:
        """The fewest clean comments that can show a false positive rate under `max_fpr`.

        With fewer, even no false positive at all would not rule out a higher rate, at 95%.
        """
        return math.ceil(math.log(0.05) / math.log1p(-self.max_fpr))

    @property
    def has_too_few(self) -> bool:
        return self.false_flags.total < self.clean_needed

    def __str__(self) -> str:
        name = f"Threshold for {self.kind}" if self.kind else "Flag threshold"
        lines = [
            f"{name} {self.flag_threshold:.4f}. Held out, with 95% intervals:",
            *_describe([self.false_flags, self.recall, self.precision]),
            *(["Before calibrating:", *_describe(self.before)] if self.before else []),
            *describe_skipped(self.skipped, self.skipped_files),
            *(f"Warning: {warning}" for warning in self.warnings),
        ]
        if self.has_too_few:
            lines.append(
                f"Too few comments: {self.false_flags.total:,} clean ones cannot show a rate of "
                f"{100 * self.max_fpr:g}%. That takes at least {self.clean_needed:,}."
            )
        return "\n".join(lines)


def _describe(rates: Sequence[Rate | WeightedRate]) -> list[str]:
    names = ("False positives", "Recall", "Precision")
    return [f"  {name:<16} {rate}" for name, rate in zip(names, rates, strict=True)]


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

    Args:
        source: A table of comments that are labelled toxic or clean, or a folder of such tables.
        output: The folder for the new pipeline.
        model: A pipeline, its folder or its name. The default is the accurate one.
        max_fpr: The highest false positive rate to allow.
        label_key: The column with the labels, if it has none of the usual names.
        text_key, format, encoding, sheet: How to read the tables, as for `scan`.
        kind: Choose this kind's own threshold. The labels then say whether a comment is of it.
        ignore, kind_thresholds, allow, deny: The site's rules, as for `scan`. They are saved too.

    Returns:
        The threshold, with its cross-validated recall, precision and false positive rate.
    """
    if not 0 < max_fpr < 1:
        raise InputError(f"--max-fpr is a share between 0 and 1, such as 0.01, not {max_fpr}.")
    require_replaceable_by_pipeline(Path(output), inputs=[model])
    reader = DecisionReader(source, ReadOptions(text_key, format, encoding, sheet), label_key, kind)
    nlp = with_phrases(with_kind_rules(copy_pipeline(model), ignore, kind_thresholds), allow, deny)
    comments, warnings = _score(_scoring_for(nlp, kind), reader, kind)

    n_toxic = sum(one.is_toxic for one in comments)
    if not 0 < n_toxic < len(comments):
        raise InputError(
            f"{source} has {len(comments) - n_toxic:,} clean and {n_toxic:,} toxic comments: "
            "too few. Calibrating needs both kinds."
        )
    scores, is_toxic, _, weights = map(np.array, zip(*comments, strict=True))
    is_enough = min(n_toxic, len(comments) - n_toxic) >= _FEWEST_TO_DOUBT
    if is_enough and measure_auc(scores, is_toxic) < _AUC_IF_REVERSED:
        warnings.append(
            "the toxic comments mostly score lower than the clean ones. Are the labels reversed? "
            "If they are right, no threshold can help: use `gaosd adapt`."
        )
    threshold = threshold_for_rate(scores[~is_toxic], max_fpr, weights[~is_toxic])
    settings = find_tagger(nlp).cfg
    old = settings["kind_thresholds"].get(kind) if kind else settings["flag_threshold"]
    before = [] if old is None else _measure(scores > old, is_toxic, weights)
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
    skipped = reader.skipped, reader.skipped_files
    return Calibration(
        max_fpr, threshold, false_flags, recall, precision, *skipped, kind, warnings, before
    )


def _score(
    nlp: Language, reader: DecisionReader, kind: str | None
) -> tuple[list[Scored], list[str]]:
    """Score the labelled comments, and return them with any warnings of biased rates.

    Comments from the top of a queue are no fair sample, so are used only if there are no others.
    """
    # A row's label says nothing of its replies.
    rows = reader.read(partial(score_rows, Router(nlp), with_replies=False))
    decided = keep_latest(
        [(_Seen.of(result, kind or TOXIC), decision) for result, decision in rows], reader.skipped
    )
    fair: list[Scored] = []
    worst: list[Scored] = []
    for seen, decision in decided:
        one = Scored(seen.score, decision.is_toxic, seen.text_hash % _FOLDS, decision.weight or 1)
        (fair if decision.weight else worst).append(one)
    warnings = []
    if fair and worst:
        reader.skipped["from the top of a queue"] = len(worst)
    elif worst:
        warnings.append(
            "the top of a queue is no fair sample, so the threshold is too high. "
            "Decide on the comments of `gaosd scan --sample`."
        )
    if not kind and (learnt := _count_learnt(nlp, [seen for seen, _ in decided])):
        warnings.append(
            f"the pipeline was adapted on {learnt:,} of these comments, so the rates flatter it "
            "and the threshold is too low. Calibrate on a new sample."
        )
    return fair or worst, warnings


def _count_learnt(nlp: Language, comments: Sequence[_Seen]) -> int:
    """Count the comments that the pipeline was adapted on.

    Return 0 if the overlap may be only short lines that people often write again.
    """
    model, uses = find_tagger(nlp).model, Counter(one.text_hash for one in comments)
    learnt = {one.text_hash for one in unpack(model.site_layer.lessons)}
    learnt.update(LinearLayer.of(model).learnt)
    rare = [one for one in comments if uses[one.text_hash] == 1]
    shared = [one for one in rare if one.text_hash in learnt]
    is_most = 2 * len(shared) > min(len(rare), len(learnt))
    return len(shared) if is_most or 20 * sum(one.is_long for one in shared) > len(rare) else 0


def _scoring_for(nlp: Language, kind: str | None) -> Language:
    """Return a pipeline whose scores are those that the chosen threshold will be applied to."""
    settings = find_tagger(nlp).cfg
    if kind in settings["ignore"]:
        raise InputError(f"{kind} is ignored, so a threshold for it would do nothing.")
    apart = [*settings["kind_thresholds"], *([kind] if kind else [])]
    return with_kind_rules(copy_pipeline(nlp), apart, None) if apart else nlp


def _cross_validate(comments: list[Scored], max_fpr: float) -> list[Rate | WeightedRate]:
    """Return the held-out false positive rate, recall and precision.

    Each fold is judged by the threshold that the other folds choose.
    """
    scores, is_toxic, folds, weights = map(np.array, zip(*comments, strict=True))
    others = [(folds != fold) & ~is_toxic for fold in range(_FOLDS)]
    thresholds = [threshold_for_rate(scores[own], max_fpr, weights[own]) for own in others]
    return _measure(scores > np.array(thresholds)[folds], is_toxic, weights)


def _measure(is_flagged: NDArray, is_toxic: NDArray, weights: NDArray) -> list[Rate | WeightedRate]:
    rates = [(is_flagged, ~is_toxic), (is_flagged, is_toxic), (is_toxic, is_flagged)]
    return [weighted_rate(outcomes[among], weights[among]) for outcomes, among in rates]
