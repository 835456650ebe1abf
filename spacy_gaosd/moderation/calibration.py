"""Choosing the flag threshold on a site's own labelled comments."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language

from ..core.errors import InputError, counted
from ..core.intervals import Rate
from ..core.posts import is_toxic, text_hash
from ..core.results import TOXIC
from ..formats.comment_files import ReadOptions, find_column, open_comments
from ..formats.files import replacing_pipeline, require_replaceable_by_pipeline
from ..pipeline.loading import ModelSource, copy_pipeline, find_tagger, set_setting, with_kind_rules
from ..pipeline.thresholds import threshold_for_rate
from .scored_rows import score_rows

PLOT = "calibration.png"
_LABEL_NAMES = ("label", "toxic", "is_toxic", "toxicity", "target")
_TOXIC_WORDS = {"toxic", "true", "yes", "y"}
_CLEAN_WORDS = {"clean", "false", "no", "n", "ok", "nontoxic", "non-toxic", "not toxic"}
_FOLDS = 5


class Scored(NamedTuple):
    score: float
    is_toxic: bool
    fold: int


@dataclass
class Calibration:
    max_fpr: float
    flag_threshold: float
    false_flags: Rate
    recall: Rate
    precision: Rate
    skipped: Counter[str]
    kind: str | None = None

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
        ]
        if self.skipped:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.items())
            lines.append(f"Skipped {counted(self.skipped.total(), 'rows')}: {reasons}.")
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
    text_key: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    kind: str | None = None,
    ignore: Sequence[str] = (),
    kind_thresholds: Mapping[str, float] | None = None,
) -> Calibration:
    """Save a copy of the pipeline that flags at most `max_fpr` of the file's clean comments.

    With `kind`, the labels say whether a comment is of that kind, and its own threshold is chosen.
    """
    if not 0 < max_fpr < 1:
        raise InputError(f"--max-fpr is a share between 0 and 1, such as 0.01, not {max_fpr}.")
    require_replaceable_by_pipeline(Path(output), inputs=[source, model])
    comments: list[Scored] = []
    skipped: Counter[str] = Counter()
    with open_comments(source, ReadOptions(text_key, format, encoding, sheet)) as file:
        wanted = [label_key] if label_key else [kind, "label"] if kind else _LABEL_NAMES
        column = find_column(file.name, file.names, wanted, "--label-key")
        nlp = with_kind_rules(copy_pipeline(model), ignore, kind_thresholds)
        for record, _, result in score_rows(_scoring_for(nlp, kind), file):
            place = f"{file.name}, row {record.number}"
            label = _read_label(record.get(column), place) if result.is_scored else None
            if label is not None:
                comments.append(
                    Scored(result.scores[kind or TOXIC], label, text_hash(result.text) % _FOLDS)
                )
            else:
                skipped["unlabelled" if result.is_scored else result.status] += 1

    clean, toxic = ([one.score for one in comments if one.is_toxic == side] for side in (0, 1))
    if not clean or not toxic:
        raise InputError(
            f"{file.name} has {len(clean):,} clean and {len(toxic):,} toxic comments: too few. "
            "Calibrating needs both kinds."
        )
    threshold = threshold_for_rate(clean, max_fpr)
    if kind:
        with_kind_rules(nlp, [], {kind: threshold})
    else:
        set_setting(nlp, "flag_threshold", threshold)
    with replacing_pipeline(Path(output)) as draft:
        nlp.to_disk(draft)
        # The light install has none.
        if find_spec("matplotlib"):
            from .roc_plot import draw_trade_off

            draw_trade_off(draft / PLOT, clean, toxic, threshold)
    return Calibration(max_fpr, threshold, *_cross_validate(comments, max_fpr), skipped, kind)


def _scoring_for(nlp: Language, kind: str | None) -> Language:
    """A pipeline whose scores are those that the chosen threshold will be applied to."""
    settings = find_tagger(nlp).cfg
    if kind in settings["ignore"]:
        raise InputError(f"{kind} is ignored, so a threshold for it would do nothing.")
    apart = [*settings["kind_thresholds"], *([kind] if kind else [])]
    return with_kind_rules(copy_pipeline(nlp), apart, None) if apart else nlp


def _cross_validate(comments: list[Scored], max_fpr: float) -> tuple[Rate, Rate, Rate]:
    """Judge each fold by the threshold that the others choose, so every comment is held out."""
    thresholds = [
        threshold_for_rate(
            [one.score for one in comments if one.fold != fold and not one.is_toxic], max_fpr
        )
        for fold in range(_FOLDS)
    ]
    outcomes = [(one.score > thresholds[one.fold], one.is_toxic) for one in comments]
    return (
        Rate.of(flagged for flagged, toxic in outcomes if not toxic),
        Rate.of(flagged for flagged, toxic in outcomes if toxic),
        Rate.of(toxic for flagged, toxic in outcomes if flagged),
    )


def _read_label(cell: Any, place: str) -> bool | None:
    word = "" if cell is None else str(cell).strip().lower()
    if not word:
        return None
    if word in _TOXIC_WORDS | _CLEAN_WORDS:
        return word in _TOXIC_WORDS
    try:
        if 0 <= (share := float(word.replace(",", "."))) <= 1:
            return is_toxic(share)
    except ValueError:
        pass
    raise InputError(
        f"{place}: the label {word[:40]!r} is not toxic or clean, true or false, yes or no, "
        "or a number from 0 to 1."
    )
