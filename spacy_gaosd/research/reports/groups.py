"""Grouping each system's results over seeds, comparing the groups, and formatting table cells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ...core.errors import InputError
from ...core.stats import Mean
from ..experiments.records import Record, check_file, read_record, unpack_f1s

Rows = list[list[str]]
F1 = "spans_toxic_char_f"
_SEED_DRAWS = 200


class _Scores(BaseModel):
    f1: float = Field(validation_alias=F1, strict=True, ge=0, le=1)


class _Result(BaseModel):
    """The fields of a result that every table reads."""

    model_config = ConfigDict(strict=True)

    system: str
    train_size: int
    seed: int
    seconds: float
    scores: _Scores
    dev_scores: _Scores
    f1_by_post: str = Field(pattern=r"^\d+( \d+)*$")


@dataclass
class Group:
    """One system's runs at one size, on the same pretrained models."""

    system: str
    train_size: int
    models: str
    by_seed: dict[int, Record]

    def values(self, block: str, name: str = F1) -> list[Any]:
        return [record[block][name] for record in self.by_seed.values()]


def read_groups(folder: Path) -> list[Group]:
    found: dict[tuple[str, int, str], dict[int, Record]] = defaultdict(dict)
    for path in sorted(folder.glob("*.json")):
        record = read_record(path)
        check_file(path, _Result, record)
        models = " + ".join(filter(None, map(record.get, ["encoder", "vectors"])))
        found[record["system"], record["train_size"], models][record["seed"]] = record
    if not found:
        raise InputError(f"{folder} has no results. `gaosd experiment` writes them.")
    return [Group(*key, by_seed) for key, by_seed in found.items()]


def paired_gain(own: dict[int, Record], other: dict[int, Record]) -> Mean | None:
    """Return the gain in F1 over the seeds that both have. A seed picks the same posts for both."""
    rows = [
        [unpack_f1s(side[seed]["f1_by_post"]) for side in (own, other)]
        for seed in sorted(own.keys() & other.keys())
    ]
    if len({len(f1s) for row in rows for f1s in row}) > 1:
        raise InputError("The results were scored on different test sets. Keep them apart.")
    return Mean.of([first - second for first, second in rows]) if rows else None


def paired_panel_gain(own: dict[int, Record], other: dict[int, Record]) -> Mean | None:
    """Return the gain in the panel's mean AUC. Its interval resamples the texts and the seeds."""
    pairs = [(own[seed], other[seed]) for seed in sorted(own.keys() & other.keys())]
    if not pairs:
        return None
    gains = [
        first["scores"]["panel_auc"] - second["scores"]["panel_auc"] for first, second in pairs
    ]
    draws = [np.subtract(*(unpack_f1s(one["panel_auc_by_draw"]) for one in pair)) for pair in pairs]
    redrawn = np.random.default_rng(0).choice(draws, (_SEED_DRAWS, len(pairs))).mean(1)
    return Mean(fmean(gains), tuple(np.quantile(redrawn, [0.025, 0.975]).tolist()))


def format_spread(values: Sequence[float]) -> str:
    """Format the mean and the standard deviation between seeds, as percentages."""
    return f"{100 * fmean(values):.1f}" + (f" ± {100 * stdev(values):.1f}" if values[1:] else "")


def format_gain(gain: Mean | None) -> str:
    if gain is None:
        return ""
    value, low, high = (f"{100 * one:+.1f}" for one in (gain.value, *gain.interval))
    return f"{value} ({low} to {high})"


def format_test_f1(group: Group) -> str:
    by_post = np.array([unpack_f1s(one["f1_by_post"]) for one in group.by_seed.values()])
    low, high = Mean.of(by_post).interval
    return f"{100 * fmean(group.values('scores')):.2f} ({100 * low:.1f} to {100 * high:.1f})"


def format_models(group: Group) -> str:
    """Return the group's model names, without their publishers."""
    return re.sub(r"\S*/", "", group.models)
