"""Mixing the teacher on dev rows, and checking that it is enough better to be worth distilling."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.intervals import measure_auc
from ...core.languages import ENGLISH
from ...core.posts import Post
from ...core.results import TOXIC
from ...formats.corpus import read_corpus
from ..data.sources import Source, read_source
from ..languages.folders import evenly_spaced
from .mixing import Labels, cross_validate, fit_mix
from .opinions import Opinions

MIX_FORMAT = 1
SHIPPED_VOICE = "shipped"
# In AUC over the shipped pipeline: on the dev rows, and on sites that neither has seen.
_LEAST_GAINS = {"dev": 0.03, "unseen": 0.02}
_MOST_UNSEEN = 2000
# For each label, and then for each source, the heads whose dev labels mean it.
Table = Mapping[str, Mapping[str, Sequence[str]]]


def read_rows(
    table: Table, corpora: Path, sources: Sequence[Source], assets: Path
) -> tuple[dict[str, list[Post]], dict[str, list[Post]]]:
    """Return the dev rows of each source in the table, and the rows of each site not trained on.

    The panel's files are not among them.
    """
    names = dict.fromkeys(name for own in table.values() for name in own)
    paths = {name: corpora / "dev" / f"{name}.spacy" for name in names}
    trained = {source.corpus for source in sources if source.role == "train"}
    unseen = {
        one.corpus: evenly_spaced(read_source(one, assets), _MOST_UNSEEN)
        for one in sources
        if (one.language, one.role, one.panel) == (ENGLISH, "none", "")
        and one.corpus not in trained
        and (assets / one.path).exists()
    }
    return {name: read_corpus(path) for name, path in paths.items() if path.exists()}, unseen


def fit_teacher(
    table: Table,
    dev: Mapping[str, Sequence[Post]],
    unseen: Mapping[str, Sequence[Post]],
    ask: Callable[[list[str]], Opinions],
) -> dict[str, Any]:
    """Return each label's mix and AUCs, and the gains that decide whether to distil.

    `ask` gives every model's logits for some texts.
    """
    groups = {**dev, **unseen}
    opinions = ask([post.text for posts in groups.values() for post in posts])
    firsts = dict(zip(groups, np.cumsum([0, *map(len, groups.values())]).tolist(), strict=False))

    def labels_of(name: str, heads: Sequence[str]) -> Labels:
        rows, shares = zip(*_find_labels(groups[name], heads), strict=True)
        return Labels(firsts[name] + np.array(rows), np.array(shares))

    report: dict[str, Any] = {"format_version": MIX_FORMAT, "mixes": {}, "auc": {}}
    for label, heads in table.items():
        sources = {name: labels_of(name, own) for name, own in heads.items() if name in dev}
        mix, shipped = fit_mix(opinions, sources), opinions[f"{SHIPPED_VOICE}:{label}"]
        report["mixes"][label] = mix._asdict()
        report["auc"][label] = {
            "dev": _compare(cross_validate(opinions, sources), shipped, sources)
        }
        if label == TOXIC:
            others = {name: labels_of(name, [TOXIC]) for name in unseen}
            report["auc"][label]["unseen"] = _compare(mix.logits(opinions), shipped, others)
    report["gains"] = {
        rows: fmean(one["mix"] - one[SHIPPED_VOICE] for one in own.values())
        for rows, own in report["auc"][TOXIC].items()
        if own
    }
    gains = report["gains"]
    report["is_ready"] = all(gains.get(rows, 0) >= least for rows, least in _LEAST_GAINS.items())
    return report


def _find_labels(posts: Sequence[Post], heads: Sequence[str]) -> Iterator[tuple[int, float]]:
    for row, post in enumerate(posts):
        own = {**post.cats, TOXIC: post.toxicity}
        if shares := [share for head in heads if (share := own.get(head)) is not None]:
            yield row, shares[0]


def _compare(
    mixed: NDArray, shipped: NDArray, sources: Mapping[str, Labels]
) -> dict[str, dict[str, float]]:
    return {
        name: {
            "rows": len(rows),
            "positive": int((shares >= 0.5).sum()),
            "mix": measure_auc(mixed[rows], shares >= 0.5),
            SHIPPED_VOICE: measure_auc(shipped[rows], shares >= 0.5),
        }
        for name, (rows, shares) in sources.items()
        if len(set(shares >= 0.5)) == 2
    }


def format_report(report: Mapping[str, Any]) -> Iterator[str]:
    yield f"{'AUC':<36}{'Rows':>6}{'Mix':>7}{'Shipped':>9}"
    for label, by_rows in report["auc"].items():
        for name, one in (pair for own in by_rows.values() for pair in own.items()):
            figures = f"{100 * one['mix']:>7.1f}{100 * one[SHIPPED_VOICE]:>9.1f}"
            yield f"{f'{label}, {name}':<36}{one['rows']:>6}{figures}"
    for rows, gain in report["gains"].items():
        yield f"Gain on {rows} rows: {100 * gain:+.1f}, of {100 * _LEAST_GAINS[rows]:.0f} needed."
