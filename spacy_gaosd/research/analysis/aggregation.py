"""F1 under each rule for making a word's score from its pieces', at each threshold."""

from collections.abc import Sequence
from pathlib import Path

from ...core.decoding import AGGREGATIONS
from ...core.posts import Post
from ...pipeline.component import ToxicSpanCategorizer
from ...pipeline.thresholds import THRESHOLDS, score_setting
from ..figures import draw_lines, write_csv

Curves = dict[str, dict[float, float]]


def score_rules(
    tagger: ToxicSpanCategorizer, posts: Sequence[Post], thresholds: Sequence[float] = THRESHOLDS
) -> Curves:
    """Return the F1 of each aggregation rule at each threshold, with other settings unchanged."""
    return score_setting(tagger, posts, "aggregation", AGGREGATIONS, thresholds)


def save_rules(curves: Curves, folder: Path) -> None:
    rows = [[value, *(round(own[value], 4) for own in curves.values())] for value in THRESHOLDS]
    write_csv(folder / "decoding.csv", ["threshold", *curves], rows)
    draw_lines(folder / "decoding.png", curves, xlabel="Threshold", ylabel="Character F1")
