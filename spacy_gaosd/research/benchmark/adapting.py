"""The moderator's loop on two simulated sites, whose labels stand in for decisions."""

import csv
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Hashable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language

from ...core.intervals import measure_auc
from ...core.posts import Post, is_toxic
from ...formats.records import Record
from ...moderation.routing import Router
from ...moderation.scored_rows import ScoredRow
from ...moderation.selection import Sample
from ...moderation.statuses import check_text
from ...pipeline.loading import find_tagger, load_pipeline
from ...pipeline.prediction import Predictor
from ...training.adapting.adaptation import adapt
from ...training.adapting.encoding import EncodedTexts
from .panel import Labelled

_TIMED_COMMENTS = 10_000


class Comment(NamedTuple):
    text: str
    is_removed: bool
    # Comments of one conversation stay on one side of the split.
    conversation: Hashable


def chat_site(posts: dict[Any, Post]) -> list[Comment]:
    """Its keys start with the conversation's id."""
    return [Comment(one.text, is_toxic(one.toxicity or 0), key[0]) for key, one in posts.items()]


def site_that_removes(kind: str, posts: Sequence[Post]) -> list[Comment]:
    return [
        Comment(one.text, is_toxic(one.cats[kind]), one.text) for one in posts if kind in one.cats
    ]


def simulate(
    model: str, site: Sequence[Comment], news: Labelled | None, sizes: Sequence[int], seeds: int
) -> dict[str, Any]:
    """Decide on some of half the conversations, and measure on the other half."""
    nlp, texts = load_pipeline(model), [one.text for one in site]
    labels = np.array([one.is_removed for one in site])
    results = Router(nlp).score([check_text(text, nlp.max_length) for text in texts])
    runs: list[tuple[dict[str, Any], np.ndarray]] = []
    predictors = [find_tagger(nlp).predictor]
    for seed in range(seeds):
        rng = random.Random(seed)
        conversations = list(dict.fromkeys(one.conversation for one in site))
        unseen = set(rng.sample(conversations, len(conversations) // 2))
        is_test = np.array([one.conversation in unseen for one in site])
        pool = rng.sample(np.flatnonzero(~is_test).tolist(), int((~is_test).sum()))
        for size in sizes:
            sample = Sample(size)
            for index in pool:
                sample.add(ScoredRow(Record(index, [], []), [], results[index]))
            chosen = [row.record.number for _, row, _ in sample.chosen()]
            for way, own in {"random": pool[:size], "chosen": chosen}.items():
                predictor, verdict = _adapt(nlp, [site[index] for index in own])
                runs.append(({"way": way, "size": size, "seed": seed, "verdict": verdict}, is_test))
                predictors.append(predictor)

    before, *afters = _score(predictors, texts)
    for (run, is_test), after in zip(runs, afters, strict=True):
        run["before"], run["after"] = (
            _figures(own[:, is_test], labels[is_test]) for own in (before, after)
        )
        run["gap_closed"] = 1 - (1 - run["after"]["auc"]) / max(1 - run["before"]["auc"], 1e-9)
    if news:
        old, *new = (measure_auc(own[0], news.is_toxic) for own in _score(predictors, news.texts))
        for (run, _), auc in zip(runs, new, strict=True):
            run["news_auc_lost"] = old - auc
    return _summarise([run for run, _ in runs], sizes) | {
        "comments": len(site),
        "removed": int(labels.sum()),
    }


def _adapt(nlp: Language, decided: Sequence[Comment]) -> tuple[Predictor, str]:
    """With decisions of one label alone, `adapt` refuses and the site keeps what it has."""
    tagger = find_tagger(nlp)
    if len({one.is_removed for one in decided}) < 2:
        return tagger.predictor, "refused"
    with tempfile.TemporaryDirectory() as name:
        report = adapt(_write(Path(name, "in.csv"), decided), model=nlp, output=Path(name, "new"))
        new = find_tagger(load_pipeline(Path(name, "new"))).predictor
    return new._replace(model=tagger.model), report.verdict


def _write(path: Path, comments: Sequence[Comment]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *(one[:2] for one in comments)])
    return path


def _score(predictors: Sequence[Predictor], texts: Sequence[str]) -> np.ndarray:
    """Of shape (predictors, score and flag, texts). They share one pass of the encoder."""
    encoded = EncodedTexts(predictors[0], texts, "Scoring")
    by_predictor = map(encoded.results, predictors)
    return np.array(
        [[(one.score, one.is_flagged) for one in own] for own in by_predictor]
    ).swapaxes(1, 2)


def _figures(scored: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    scores, flags = scored
    caught, wrongly_flagged = (float(flags[own].mean()) for own in (labels, ~labels))
    return {
        "auc": measure_auc(scores, labels),
        "caught": caught,
        "wrongly_flagged": wrongly_flagged,
    }


def _summarise(runs: list[dict[str, Any]], sizes: Sequence[int]) -> dict[str, Any]:
    means = {
        way: {
            size: float(
                np.mean([r["gap_closed"] for r in runs if (r["way"], r["size"]) == (way, size)])
            )
            for size in sizes
        }
        for way in ("random", "chosen")
    }
    # By straight lines between the sizes. None if random ones gain nothing, or no sample as much.
    curve, wanted = (
        np.maximum.accumulate([0, *means["chosen"].values()]),
        means["random"][sizes[-1]],
    )
    needed = float(np.interp(wanted, curve, [0, *sizes])) if 0 < wanted <= curve[-1] else None
    return {"gap_closed": means, "chosen_to_match_most_random": needed, "runs": runs}


def time_commands(model: str, decided: Sequence[Comment], news: Sequence[str]) -> dict[str, float]:
    """Each as a process of its own, from start to end."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        comments = [Comment(text, False, 0) for text in islice(cycle(news), _TIMED_COMMENTS)]
        commands = {
            "scan": [_write(work / "news.csv", comments), "--output", work / "scored.csv"],
            "adapt": [_write(work / "decisions.csv", decided), "--output", work / "adapted"],
        }
        seconds = {}
        for command, arguments in commands.items():
            start, line = time.perf_counter(), [sys.executable, "-m", "spacy_gaosd", command]
            subprocess.run(
                [*line, *map(str, arguments), "--model", model], check=True, capture_output=True
            )
            seconds[command] = time.perf_counter() - start
    return seconds
