"""The results of several seeds as one system's, and the difference between two systems."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from ..errors import InputError
from ..moderation.rates import Mean
from .records import Record, check_file, read_record, unpack_f1s

F1 = "spans_toxic_char_f"
_RESAMPLES = 2000


class _Scores(BaseModel):
    f1: float = Field(validation_alias=F1, strict=True, ge=0, le=1)


class _Result(BaseModel):
    """What every table reads."""

    model_config = ConfigDict(strict=True)

    system: str
    train_size: int
    seed: int
    seconds: float
    scores: _Scores
    dev_scores: _Scores
    f1_by_post: str = Field(pattern=r"^\d+( \d+)*$")


@dataclass
class Group:
    """One system's runs at one size, on the same pretrained models."""

    system: str
    train_size: int
    models: str
    by_seed: dict[int, Record]

    def values(self, block: str, name: str = F1) -> list[Any]:
        return [record[block][name] for record in self.by_seed.values()]


def read_groups(folder: Path) -> list[Group]:
    found: dict[tuple[str, int, str], dict[int, Record]] = defaultdict(dict)
    for path in sorted(folder.glob("*.json")):
        record = read_record(path)
        check_file(path, _Result, record)
        models = " + ".join(filter(None, map(record.get, ["encoder", "vectors"])))
        found[record["system"], record["train_size"], models][record["seed"]] = record
    if not found:
        raise InputError(f"{folder} has no results. `gaosd experiment` writes them.")
    return [Group(*key, by_seed) for key, by_seed in found.items()]


def paired_gain(own: dict[int, Record], other: dict[int, Record]) -> Mean | None:
    """The gain in F1, over the seeds that both have. A seed draws the same posts for both."""
    rows = [
        [unpack_f1s(side[seed]["f1_by_post"]) for side in (own, other)]
        for seed in sorted(own.keys() & other.keys())
    ]
    if len({len(f1s) for row in rows for f1s in row}) > 1:
        raise InputError("The results were scored on different test sets. Keep them apart.")
    return bootstrap(np.array([first - second for first, second in rows])) if rows else None


def bootstrap(values: NDArray[np.float64]) -> Mean:
    """The mean of a table of shape (seeds, posts). Each resample draws both anew."""
    rng, (n_seeds, n_posts) = np.random.default_rng(0), values.shape
    means = [
        values[rng.integers(n_seeds, size=n_seeds)][:, rng.integers(n_posts, size=n_posts)].mean()
        for _ in range(_RESAMPLES)
    ]
    low, high = np.quantile(means, [0.025, 0.975]).tolist()
    return Mean(float(values.mean()), (low, high))
