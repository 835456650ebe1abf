"""Figures as the tables write them."""

import re
from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np

from ..moderation.rates import Mean
from .comparing import Group, bootstrap
from .records import unpack_f1s

Rows = list[list[str]]


def format_spread(values: Sequence[float]) -> str:
    """The mean, and the standard deviation between seeds."""
    return f"{100 * fmean(values):.1f}" + (f" ± {100 * stdev(values):.1f}" if values[1:] else "")


def format_gain(gain: Mean | None) -> str:
    if gain is None:
        return ""
    value, low, high = (f"{100 * one:+.1f}" for one in (gain.value, *gain.interval))
    return f"{value} ({low} to {high})"


def format_test_f1(group: Group) -> str:
    by_post = np.array([unpack_f1s(one["f1_by_post"]) for one in group.by_seed.values()])
    low, high = bootstrap(by_post).interval
    return f"{100 * fmean(group.values('scores')):.2f} ({100 * low:.1f} to {100 * high:.1f})"


def format_models(group: Group) -> str:
    """Without their publishers."""
    return re.sub(r"\S*/", "", group.models)
