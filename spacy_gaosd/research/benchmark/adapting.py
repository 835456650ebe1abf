"""Measuring `gaosd adapt` on simulated sites, whose labels stand in for a moderator's decisions."""

import csv
import random
import tempfile
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from ...backends.site_layer import SiteLayer
from ...core.errors import InputError
from ...core.posts import Post, is_toxic
from ...core.stats import measure_auc, measure_flags_f1
from ...moderation.adapting.adaptation import adapt
from ...moderation.adapting.encoding import EncodedTexts
from ...pipeline.loading import find_tagger, load_pipeline
from .panel import Labelled

_ROUNDS, _IN_A_ROUND = 8, 100
Run = dict[str, Any]


class Comment(NamedTuple):
    text: str
    is_removed: bool
    # Comments of one conversation stay on one side of the split.
    conversation: Hashable


def chat_site(posts: dict[Any, Post]) -> list[Comment]:
    """Make a site from chat posts, whose keys start with their conversation's id."""
    return [Comment(one.text, is_toxic(one.toxicity or 0), key[0]) for key, one in posts.items()]


def labelled_site(labelled: Labelled) -> list[Comment]:
    return [Comment(text, bool(label), text) for text, label in zip(*labelled, strict=True)]


def site_that_removes(kind: str, posts: Sequence[Post]) -> list[Comment]:
    """Make a site whose moderators remove only one kind of abuse."""
    return [
        Comment(one.text, is_toxic(one.cats[kind]), one.text) for one in posts if kind in one.cats
    ]


class Yardstick:
    """Labelled texts that are encoded once, and then scored under any site layer."""

    def __init__(self, nlp: Language, comments: Sequence[Comment]) -> None:
        self.comments, self._labels = comments, np.array([one.is_removed for one in comments])
        texts = [one.text for one in comments]
        self._encoded = EncodedTexts(find_tagger(nlp).predictor, texts, "Scoring")
        self._before = self._score(SiteLayer())

    def compare(self, layer: SiteLayer, rows: NDArray | slice = slice(None)) -> Run:
        """Return the figures on these rows, "before" and "after" the layer is applied."""
        labels, after = self._labels[rows], self._score(layer)
        figures = [_measure(own[0][rows], own[1][rows], labels) for own in (self._before, after)]
        return {"before": figures[0], "after": figures[1]}

    def share_of_flags_lost(self, layer: SiteLayer) -> float:
        return float(1 - self._score(layer)[1][self._before[1]].mean())

    def _score(self, layer: SiteLayer) -> tuple[NDArray, NDArray]:
        results = self._encoded.results(layer)
        return np.array([v.score for v in results]), np.array([v.is_flagged for v in results])


def _measure(scores: NDArray, flags: NDArray, labels: NDArray) -> dict[str, float]:
    return {
        "auc": measure_auc(scores, labels),
        "f1": float(measure_flags_f1(flags, labels)),
        "caught": float(flags[labels].mean()),
        "wrongly_flagged": float(flags[~labels].mean()),
    }


def simulate(
    nlp: Language,
    site: Yardstick,
    sizes: Sequence[int],
    seeds: int,
    abuse: Mapping[str, Yardstick],
    news: Yardstick | None = None,
) -> list[Run]:
    """Adapt on random comments from half the conversations, and measure on the other half.

    Also measure the flags that each set of `abuse` loses, and the AUC that `news` loses.
    """
    runs = []
    for size in sizes:
        for seed in range(seeds):
            pool, is_test = _split(site.comments, seed)
            adapted, verdict = _adapt(nlp, pool[:size])
            layer = find_tagger(adapted).model.site_layer
            run = {"size": size, "seed": seed, "verdict": verdict, **site.compare(layer, is_test)}
            run |= {
                f"{key}_flags_lost": one.share_of_flags_lost(layer) for key, one in abuse.items()
            }
            if news:
                figures = news.compare(layer)
                run["news_auc_lost"] = figures["before"]["auc"] - figures["after"]["auc"]
            runs.append(run)
    return runs


def compare_rounds(nlp: Language, site: Yardstick, seeds: int) -> Iterator[Run]:
    """Yield each seed's figures after adapting in successive rounds, and after adapting at once."""
    for seed in range(seeds):
        pool, is_test = _split(site.comments, seed)
        decided, stepwise = pool[: _ROUNDS * _IN_A_ROUND], nlp
        for first in range(0, len(decided), _IN_A_ROUND):
            stepwise, _ = _adapt(stepwise, decided[first : first + _IN_A_ROUND])
        yield {
            name: site.compare(find_tagger(own).model.site_layer, is_test)["after"]
            for name, own in {"rounds": stepwise, "at_once": _adapt(nlp, decided)[0]}.items()
        }


def _split(site: Sequence[Comment], seed: int) -> tuple[list[Comment], NDArray[np.bool_]]:
    """Split by conversation into shuffled comments to adapt on, and a mask of those to test on."""
    rng, conversations = random.Random(seed), list(dict.fromkeys(v.conversation for v in site))
    unseen = set(rng.sample(conversations, len(conversations) // 2))
    pool = [one for one in site if one.conversation not in unseen]
    return rng.sample(pool, len(pool)), np.array([one.conversation in unseen for one in site])


def _adapt(nlp: Language, decided: Sequence[Comment]) -> tuple[Language, str]:
    """Return the adapted pipeline and the verdict, or `nlp` if `adapt` refuses or saves nothing."""
    with tempfile.TemporaryDirectory() as name:
        source, output = Path(name, "decisions.csv"), Path(name, "adapted")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *(one[:2] for one in decided)])
        try:
            report = adapt(source, model=nlp, output=output)
        except InputError:
            return nlp, "refused"
        return load_pipeline(output) if report.is_saved else nlp, report.verdict


def format_runs(name: str, runs: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for size, group in groupby(runs, lambda run: run["size"]):
        own = [*group]
        figures = [
            f"{key} "
            + " to ".join(
                f"{100 * fmean(v[when][key] for v in own):.1f}" for when in ("before", "after")
            )
            for key in own[0]["before"]
        ]
        least = min(run["after"]["f1"] - run["before"]["f1"] for run in own)
        losses = [key for key in own[0] if key.endswith("_lost")]
        figures += [f"least gain in f1 {100 * least:.1f}"]
        figures += [f"most {key} {100 * max(run[key] for run in own):.1f}" for key in losses]
        yield f"{name}, {size:,}: {', '.join(figures)}; {', '.join(v['verdict'] for v in own)}"
