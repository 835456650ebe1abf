"""Fitting how several heads' logits combine into one label, on rows that none has learnt from."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import srsly
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from ...core.errors import loading
from ...core.posts import Post
from ...core.ragged import Cuts, owners_of
from ...core.results import TOXIC
from ...formats.corpus import read_corpus

Logits = NDArray[np.float64]
# A logit for each sentence, by the head's name.
Opinions = dict[str, Logits]
# For one label, each source's heads that stand for it. A row uses the first it has a value for.
Heads = Mapping[str, Sequence[str]]
Table = Mapping[str, Heads]
Corpora = Mapping[str, Sequence[Post]]
_FOLDS = 5
_SHRINKAGE = 0.003
# A source's weight in the fit grows with its number of rows, up to this many.
_ROWS_FOR_FULL_SAY = 3000


class Labels(NamedTuple):
    """One source's labels: the index of each comment, and the share of raters who said yes."""

    rows: NDArray[np.int64]
    shares: NDArray[np.float64]


class Mix(NamedTuple):
    """A weighted sum of several heads' logits that gives one label, with a shift for each source.

    Each head has two weights, for its logit below zero and above. The second lets one sure head
    raise the score when the others see nothing of their kind.
    """

    weights: dict[str, tuple[float, float]]
    shifts: dict[str, float]

    @property
    def usual_shift(self) -> float:
        return float(np.mean([*self.shifts.values()]))

    def logits(self, opinions: Opinions) -> Logits:
        """Return each sentence's mixed logit, using the mean of the sources' shifts."""
        features = _bend(np.column_stack([opinions[name] for name in self.weights]))
        return features @ np.ravel([*self.weights.values()], "F") + self.usual_shift


def read_table(path: Path) -> Table:
    with loading(f"table {path}"):
        return srsly.read_yaml(path)


def read_dev(table: Table, folder: Path) -> Corpora:
    """Read the dev rows of each source in the table. A source with no file is left out."""
    names = dict.fromkeys(name for own in table.values() for name in own)
    paths = {name: folder / f"{name}.spacy" for name in names}
    return {name: read_corpus(path) for name, path in paths.items() if path.exists()}


def label_of(post: Post, heads: Sequence[str]) -> float | None:
    """Return the first label that the post has among `heads`, or None."""
    labels = (post.toxicity if head == TOXIC else post.cats.get(head) for head in heads)
    return next((label for label in labels if label is not None), None)


def find_labels(corpora: Corpora, heads: Heads) -> dict[str, Labels]:
    """Return each source's labels, if it has any. Rows are numbered across all the corpora."""
    found, first = {}, 0
    for name, posts in corpora.items():
        shares = np.array([label_of(post, heads.get(name, [])) for post in posts], float)
        if len(rows := np.flatnonzero(~np.isnan(shares))):
            found[name] = Labels(first + rows, shares[rows])
        first += len(posts)
    return found


def fit_mix(
    opinions: Opinions, cuts: Cuts, sources: Mapping[str, Labels], *, may_bend: bool = True
) -> Mix:
    """Fit a logistic regression on each comment's worst sentence. `cuts` bounds the comments.

    No weight may be negative, as it would learn to tell the sources apart and fail on a new site.
    Without `may_bend`, a head's two weights are equal.
    """
    table = np.column_stack([*opinions.values()])
    features = _bend(table) if may_bend else table
    rows, shares = (np.concatenate(own) for own in zip(*sources.values(), strict=True))
    sizes = np.array([len(one.rows) for one in sources.values()])
    says, owners = np.sqrt(sizes.clip(max=_ROWS_FOR_FULL_SAY)), owners_of(np.cumsum([0, *sizes]))
    row_weights, count = (says / says.sum() / sizes)[owners], features.shape[1]

    def loss_and_gradient(values: NDArray) -> tuple[float, NDArray]:
        weights, shifts = np.split(values, [count])
        worst = features[_find_worst(features @ weights, cuts)[rows]]
        logits = worst @ weights + shifts[owners]
        loss = row_weights @ (np.logaddexp(0, logits) - shares * logits)
        errors = row_weights * (expit(logits) - shares)
        gradient = np.append(errors @ worst + 2 * _SHRINKAGE * weights, np.bincount(owners, errors))
        return loss + _SHRINKAGE * weights @ weights, gradient

    bounds = [(0, None)] * count + [(None, None)] * len(sizes)
    start = np.append(np.full(count, 1 / len(opinions)), np.zeros(len(sizes)))
    values = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x.tolist()
    pairs = zip(values, values[count - len(opinions) : count], strict=False)
    return Mix(
        dict(zip(opinions, pairs, strict=True)), dict(zip(sources, values[count:], strict=True))
    )


def cross_validate(opinions: Opinions, cuts: Cuts, sources: Mapping[str, Labels]) -> Logits:
    """Return each sentence's logit from a mix that was fitted without its comment."""
    folds, logits = np.arange(len(cuts) - 1) % _FOLDS, np.zeros(cuts[-1])
    for fold in range(_FOLDS):
        others = {name: _without(one, folds[one.rows] == fold) for name, one in sources.items()}
        is_own = folds[owners_of(cuts)] == fold
        logits[is_own] = fit_mix(opinions, cuts, others).logits(opinions)[is_own]
    return logits


def _find_worst(logits: Logits, cuts: Cuts) -> NDArray[np.int64]:
    highest = np.flatnonzero(logits == np.maximum.reduceat(logits, cuts[:-1])[owners_of(cuts)])
    return highest[np.searchsorted(highest, cuts[:-1])]


def _without(labels: Labels, is_left_out: NDArray[np.bool_]) -> Labels:
    return Labels(labels.rows[~is_left_out], labels.shares[~is_left_out])


def _bend(table: Logits) -> Logits:
    """Split each logit smoothly into its negative and positive parts, as separate columns."""
    return np.hstack([-np.logaddexp(0, -table), np.logaddexp(0, table)])
