"""The character metric of SemEval-2021 Task 5."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from .offsets import Range, merge_ranges


class CharScores(NamedTuple):
    precision: float
    recall: float
    f1: float


def score_post(predicted: Sequence[Range], gold: Sequence[Range]) -> CharScores:
    """Compare two sets of characters. All three scores are 1 if both are empty, 0 if one is."""
    n_predicted, n_gold = _count_characters(predicted), _count_characters(gold)
    if not n_predicted or not n_gold:
        score = float(n_predicted == n_gold)
        return CharScores(score, score, score)
    shared = n_predicted + n_gold - _count_characters([*predicted, *gold])
    return CharScores(shared / n_predicted, shared / n_gold, 2 * shared / (n_predicted + n_gold))


def score_posts(
    predicted: Iterable[Sequence[Range]], gold: Iterable[Sequence[Range]]
) -> CharScores:
    """Average each score over one or more posts."""
    per_post = [score_post(*pair) for pair in zip(predicted, gold, strict=True)]
    return CharScores(*(fmean(column) for column in zip(*per_post, strict=True)))


def _count_characters(ranges: Sequence[Range]) -> int:
    return sum(end - start for start, end in merge_ranges(ranges))
