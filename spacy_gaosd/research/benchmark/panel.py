"""The panel: six labelled sets that nothing trains on, used to compare scorers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.posts import is_toxic
from ...core.stats import Mean, evenly_spaced, measure_auc
from ...pipeline.thresholds import threshold_for_rate
from ...training.data.sources import Source, read_source

FIGURES = ("auc", "caught_at_1", "caught_at_5")
_RESAMPLES = 1000


class Labelled(NamedTuple):
    texts: list[str]
    is_toxic: NDArray[np.bool_]


def read_panel(sources: Sequence[Source], assets: Path) -> dict[str, Labelled]:
    """Read evenly spaced texts of each set, without erasing the markup that their site left."""
    panel = {}
    for source in [one for one in sources if one.panel]:
        if not (assets / source.path).exists():
            raise InputError(f"The panel needs {assets / source.path}. Run `gaosd assets`.")
        posts = read_source(source.model_copy(update={"erase": None}), assets)
        posts = evenly_spaced(posts, source.panel_size)
        labels = np.array([is_toxic(post.toxicity or 0) for post in posts])
        panel[source.panel] = Labelled([post.text for post in posts], labels)
    return panel


def resample(scores: NDArray[np.float64], is_toxic: NDArray[np.bool_], seed: int) -> NDArray:
    """Return FIGURES for the set, then for each bootstrap resample. A seed fixes the resamples."""
    toxic, clean, rng = scores[is_toxic], scores[~is_toxic], np.random.default_rng(seed)
    draws = (
        (rng.choice(toxic, len(toxic)), rng.choice(clean, len(clean))) for _ in range(_RESAMPLES)
    )
    return np.array([_figures(toxic, clean), *(_figures(*draw) for draw in draws)])


def _figures(toxic: NDArray[np.float64], clean: NDArray[np.float64]) -> list[float]:
    scores = np.concatenate([toxic, clean])
    return [
        measure_auc(scores, np.arange(len(scores)) < len(toxic)),
        *((toxic > threshold_for_rate(clean.tolist(), rate)).mean() for rate in (0.01, 0.05)),
    ]


def summarise(draws: Mapping[str, NDArray]) -> dict[str, dict[str, Mean]]:
    """Return each figure with its 95% interval, which is paired if the draws are differences."""
    return {
        name: {
            figure: Mean(float(own[0]), tuple(np.quantile(own[1:], [0.025, 0.975]).tolist()))
            for figure, own in zip(FIGURES, table.T, strict=True)
        }
        for name, table in draws.items()
    }
