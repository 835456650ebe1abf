"""F1 under each rule for making a word's score from its pieces', at each threshold."""

from collections.abc import Sequence
from pathlib import Path

from ..decoding import AGGREGATIONS
from ..pipeline.threshold import THRESHOLDS, score_setting
from ..pipeline.toxic_spancat import ToxicSpanCategorizer
from ..posts import Post
from ..report.charts import draw_lines
from .saving import write_csv

Curves = dict[str, dict[float, float]]


def score_rules(
    tagger: ToxicSpanCategorizer, posts: Sequence[Post], thresholds: Sequence[float] = THRESHOLDS
) -> Curves:
    """The other settings are the tagger's own."""
    return score_setting(tagger, posts, "aggregation", AGGREGATIONS, thresholds)


def save_rules(curves: Curves, folder: Path) -> None:
    rows = [[value, *(round(own[value], 4) for own in curves.values())] for value in THRESHOLDS]
    write_csv(folder / "decoding.csv", ["threshold", *curves], rows)
    draw_lines(folder / "decoding.png", curves, xlabel="Threshold", ylabel="Character F1")
