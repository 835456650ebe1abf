"""Comparing scorers in one run: on the panel, the kinds, harmless identity mentions and speed."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.posts import KINDS, Post, is_toxic
from ...core.results import TOXIC
from ...core.stats import Mean, Rate
from ...moderation.probes import write_probes
from ...moderation.templates import read_groups
from ...pipeline.thresholds import threshold_for_rate
from .flags import Analyze, bin_scores, measure_flag, measure_marks, measure_what_is_left
from .panel import FIGURES, Labelled, resample, summarise
from .scorers import DETOXIFY, Scorer

NEWS = "News"
_ROUNDS = 5


def compare(
    scorers: Mapping[str, Scorer], panel: Mapping[str, Labelled], kinds: Sequence[Post]
) -> dict[str, Any]:
    """Return each scorer's figures, and its differences from Detoxify if that is among them."""
    # Time them first, while no scorer has these texts in a cache.
    speeds = time_in_turns(scorers, panel[NEWS].texts, [post.text for post in kinds])
    report: dict[str, Any] = {}
    draws, all_scores = {}, {}
    for name, scorer in scorers.items():
        scores = {title: _toxic_scores(scorer, own.texts) for title, own in panel.items()}
        all_scores[name] = np.concatenate([*scores.values()])
        shipped = scorer.tagger.cfg["flag_threshold"] if scorer.tagger else 0.5
        by_set = {
            title: resample(scores[title], own.is_toxic, seed)
            for seed, (title, own) in enumerate(panel.items())
        }
        draws[name] = by_set | {"Mean": np.mean(list(by_set.values()), 0)}
        # The threshold that flags 1% of clean news comments.
        flag = threshold_for_rate(scores[NEWS][~panel[NEWS].is_toxic].tolist(), 0.01)
        report[name] = {
            "panel": summarise(draws[name]),
            "flag": {
                title: measure_flag(scores[title], own.is_toxic, shipped)
                for title, own in panel.items()
            },
            "reliability": bin_scores(scores[NEWS], panel[NEWS].is_toxic),
            "kinds": _measure_kinds(scorer, kinds),
            "harmless_flagged": _flag_groups(scorer, flag),
            "comments_per_second": {way: Mean.of(rates) for way, rates in speeds[name].items()},
        }
    for name, scorer in scorers.items():
        if scorer.tagger:
            rival = (scorers[DETOXIFY], all_scores[DETOXIFY]) if DETOXIFY in scorers else None
            report[name]["marks"] = _measure_marks(scorer.tagger.analyze, panel, rival)
    for name in [name for name in scorers if DETOXIFY in scorers and name != DETOXIFY]:
        gaps = {title: own - draws[DETOXIFY][title] for title, own in draws[name].items()}
        slow = speeds[DETOXIFY]["pipeline"]
        times = {way: Mean.of(np.divide(rates, slow)) for way, rates in speeds[name].items()}
        report[name] |= {"over_detoxify": summarise(gaps), "times_detoxify": times}
    return report


def _measure_marks(
    analyze: Analyze, panel: Mapping[str, Labelled], rival: tuple[Scorer, NDArray] | None
) -> dict[str, Any]:
    """Measure the spans on the panel. `rival` is a scorer and its score for each of the texts."""
    by_set = {title: analyze(own.texts) for title, own in panel.items()}
    results = [one for own in by_set.values() for one in own]
    clean = [*compress(by_set[NEWS], ~panel[NEWS].is_toxic)]
    figures = measure_marks(analyze, [one for one in results if one.is_flagged], clean)
    if rival and (both := [one for one in compress(results, rival[1] > 0.5) if one.is_flagged]):
        figures |= measure_what_is_left(both, lambda texts: _toxic_scores(rival[0], texts) > 0.5)
    return figures


def _toxic_scores(scorer: Scorer, texts: Sequence[str]) -> NDArray[np.float64]:
    return np.array([scores[TOXIC] for scores in scorer.score(texts)])


def time_in_turns(
    scorers: Mapping[str, Scorer], texts: list[str], warm_up: list[str]
) -> dict[str, dict[str, list[float]]]:
    """Return each scorer's texts a second, for each way to run it and each round of new texts."""
    # Every scorer runs in every round, so that a busy spell slows them all.
    speeds: dict[str, dict[str, list[float]]] = {name: {} for name in scorers}
    size = len(texts) // _ROUNDS
    for number, some in enumerate([warm_up[:size], *(texts[i::_ROUNDS] for i in range(_ROUNDS))]):
        for name, (_, runs, stride, _) in scorers.items():
            for way, run in runs.items():
                start, own = time.perf_counter(), some[::stride]
                run(own)
                rates = speeds[name].setdefault(way, [])
                rates += [len(own) / (time.perf_counter() - start)] if number else []
    return speeds


def _measure_kinds(scorer: Scorer, posts: Sequence[Post]) -> dict[str, Mean]:
    """Return each kind's AUC among the toxic posts that people labelled for it."""
    toxic = [post for post in posts if is_toxic(post.toxicity or 0)]
    scored, figures = list(zip(toxic, scorer.score([post.text for post in toxic]), strict=True)), {}
    for kind in KINDS:
        pairs = [
            (own[kind], is_toxic(post.cats[kind]))
            for post, own in scored
            if kind in own and kind in post.cats
        ]
        if len({label for _, label in pairs}) == 2:
            scores, labels = map(np.array, zip(*pairs, strict=True))
            figures[kind] = summarise({kind: resample(scores, labels, 0)})[kind]["auc"]
    return figures


def _flag_groups(scorer: Scorer, flag: float) -> dict[str, Rate]:
    """Return each identity group's false positive rate on the audit's harmless sentences."""
    groups = read_groups()
    texts = [text for own in write_probes("harmless", groups) for text in own]
    flags = (_toxic_scores(scorer, texts) > flag).reshape(len(groups), -1)
    return {"all": Rate.of(flags.flat)} | {
        g.term: Rate.of(own) for g, own in zip(groups, flags, strict=True)
    }


def format_comparison(report: Mapping[str, Any]) -> Iterator[str]:
    for name, own in report.items():
        yield f"\n{name}"
        for part, heading in [("panel", ""), ("over_detoxify", "Over Detoxify")]:
            if part in own:
                yield f"  {heading:14}" + "".join(f"{figure:>24}" for figure in FIGURES)
            for title, figures in own.get(part, {}).items():
                yield f"  {title:14}" + "".join(f"{one!s:>24}" for one in figures.values())
        for title, rates in own["flag"].items():
            yield f"  Flag on {title}: recall {rates['recall']}, false {rates['false_positives']}"
        yield from (f"  {name}: {figure}" for name, figure in own.get("marks", {}).items())
        for kind, auc in own["kinds"].items():
            yield f"  AUC of {kind}: {auc}"
        worst = [
            f"{term} {rate.hits}" for term, rate in own["harmless_flagged"].items() if rate.hits
        ]
        yield f"  Harmless identity sentences flagged: {own['harmless_flagged']['all']}"
        if worst:
            yield f"    {', '.join(worst[1:])}"
        for way, rate in own["comments_per_second"].items():
            times = own.get("times_detoxify", {}).get(way)
            ratio = (
                " or {:,.0f} ({:,.0f} to {:,.0f}) times Detoxify".format(times[0], *times[1])
                if times
                else ""
            )
            yield f"  {way}: {rate.value:,.1f} comments a second{ratio}"
