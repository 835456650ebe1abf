"""A pipeline on each other language's held-out rows, beside word lists."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from ...core.decoding import UnitScores, decode
from ...core.metrics import score_post
from ...core.offsets import Range
from ...core.phrases import PhraseLists
from ...core.posts import Post, is_toxic
from ...core.results import Result
from ...core.stats import Mean, Rate, evenly_spaced
from ...core.words import comparable, split_words
from ...moderation.routing import Router
from ...pipeline.loading import analyze_texts, load
from ...training.data.sources import Source, read_source
from ...training.languages.folders import is_learnt, read_split
from ...training.languages.voting import learn_word_list
from .panel import read_panel, resample, summarise
from .scorers import pipeline_scorer
from .side_by_side import NEWS, time_in_turns

_MOST_ROWS, _TIMED = 2000, 1000
_UNSEEN = "unseen"


def measure_each_language(
    nlp: Language, folder: Path, sources: Sequence[Source], assets: Path, only: Sequence[str] = ()
) -> dict[str, Any]:
    """Measure each corpus's test rows, and average the AUCs by language.

    A language's AUC is the mean of its corpora that have train rows, and `mean` is over the
    languages. `unseen` is the mean of the corpora that have no train rows.
    """
    corpora: dict[str, Any] = {}
    draws: dict[str, list[NDArray]] = defaultdict(list)
    for language, own in read_split(folder, "test").items():
        phrases = PhraseLists(allow=[], deny=[*_read_word_list(language, sources, assets)])
        for name in [name for name in own if name in only or not only]:
            posts = evenly_spaced(own[name], _MOST_ROWS)
            labels = np.array([is_toxic(post.toxicity or 0) for post in posts])
            if len(set(labels)) < 2:
                continue
            results = analyze_texts(nlp, [post.text for post in posts], name)
            scores = np.array([one.score for one in results])
            drawn = resample(scores, labels, seed=len(corpora))
            draws[language if is_learnt(folder, language, name) else _UNSEEN].append(drawn)
            corpora[name] = {"language": language, "rows": len(posts), "auc": _auc(drawn)}
            corpora[name] |= _measure_flags(nlp, results, labels)
            if not phrases.is_empty:
                hits = np.array([len(phrases.find(post.text, [])) for post in posts], float)
                corpora[name]["word_list_auc"] = _auc(resample(hits, labels, 0))
            if any(post.ranges for post in posts):
                learnt = read_split(folder, "train", language).get(language, {}).get(name, [])
                corpora[name] |= _measure_spans(posts, results, learnt)
    means = {language: np.mean(own, 0) for language, own in draws.items()}
    if trained := [own for language, own in means.items() if language != _UNSEEN]:
        means["mean"] = np.mean(trained, 0)
    return {"corpora": corpora, "auc": {language: _auc(own) for language, own in means.items()}}


def measure_speed(nlp: Language, sources: Sequence[Source], assets: Path) -> dict[str, Mean]:
    """Time the pipeline on news comments, in turns with the accurate one without its screen."""
    if not (news := read_panel([one for one in sources if one.panel == NEWS], assets)):
        return {}
    unscreened = load(config={"components.toxic_spancat.model.clear_below": 0.0})
    scorers = {"own": pipeline_scorer(nlp, ""), "accurate": pipeline_scorer(unscreened, "")}
    texts = news[NEWS].texts
    speeds = time_in_turns(scorers, texts[:_TIMED], texts[-_TIMED // 10 :])
    own, accurate = (speeds[name]["nlp.pipe"] for name in scorers)
    return {"per_second": Mean.of(own), "share": Mean.of(np.divide(own, accurate))}


def _auc(draws: NDArray) -> Mean:
    return summarise({"": draws})[""]["auc"]


def _read_word_list(language: str, sources: Sequence[Source], assets: Path) -> Iterator[str]:
    for source in sources:
        if (source.language, source.use) == (language, "lexicon"):
            yield from (post.text for post in read_source(source, assets))


def _measure_flags(nlp: Language, results: list[Result], labels: NDArray) -> dict[str, Rate]:
    flags = np.array([one.is_flagged for one in results])
    spans = np.array([bool(one.spans) for one in results])
    return {
        "toxic_flagged": Rate.of(flags[labels]),
        "clean_flagged": Rate.of(flags[~labels]),
        "toxic_marked": Rate.of(spans[labels]),
        "clean_marked": Rate.of(spans[~labels]),
        "unsupported": Rate.of(
            not one.is_scored for one in map(Router(nlp).check_language, results)
        ),
    }


def _measure_spans(
    posts: Sequence[Post], results: Sequence[Result], learnt: Sequence[Post]
) -> dict[str, Mean]:
    """Return our character F1 and a word list's, on the posts that have spans."""
    shares = learn_word_list(learnt)
    ours, lists = np.array(
        [
            [score_post(found, post.ranges).f1 for found in (one.ranges, mark(post, shares))]
            for post, one in zip(posts, results, strict=True)
            if post.ranges
        ]
    ).T
    return {"f1": Mean.of(ours), "word_list_f1": Mean.of(lists), "f1_gain": Mean.of(ours - lists)}


def mark(post: Post, shares: Mapping[str, float]) -> list[Range]:
    """Return the spans of the word-list baseline, given how often each word is marked."""
    words, places = split_words(post.text)
    scores = np.array([shares.get(comparable(word), 0) for word in words], float)
    return decode(post.text, UnitScores(places, scores), 0.5).ranges


def format_languages(report: Mapping[str, Any]) -> Iterator[str]:
    for name, own in report["corpora"].items():
        yield name
        yield from (f"  {figure:16}{value!s}" for figure, value in own.items())
    yield from (f"AUC, {language}: {auc}" for language, auc in report["auc"].items())
    if speed := report.get("speed"):
        yield f"{speed['per_second'].value:.0f} comments a second"
        yield f"In per cent of the accurate pipeline's, without its screen: {speed['share']}"
