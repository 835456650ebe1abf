"""Deciding which languages a pipeline reads well enough to list as supported."""

from collections.abc import Collection
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from ...core.posts import is_toxic
from ...core.stats import evenly_spaced, measure_auc
from ...pipeline.loading import analyze_texts
from ..data.sources import ENGLISH
from .folders import read_split

_PASS_MARK = 0.78
_MOST_DEV_ROWS = 1000
# A language needs this many toxic dev rows, and as many clean ones.
_FEWEST_TO_LIST = 50


class Listing(NamedTuple):
    dev_auc: float
    is_listed: bool


def list_supported(nlp: Language, folder: Path, also: Collection[str] = ()) -> dict[str, Listing]:
    """Score each language's dev rows, and list in `nlp.meta` those that pass, and `also`."""
    listings = {}
    for language, corpora in read_split(folder, "dev").items():
        aucs, counts = [], np.zeros(2, int)
        for posts in (evenly_spaced(own, _MOST_DEV_ROWS) for own in corpora.values()):
            results = analyze_texts(nlp, [post.text for post in posts], language)
            labels = np.array([is_toxic(post.toxicity or 0) for post in posts])
            counts += np.bincount(labels, minlength=2)
            if len(set(labels)) == 2:
                aucs.append(measure_auc(np.array([one.score for one in results]), labels))
        # Average over corpora, as a pooled AUC would give credit for merely telling sites apart.
        auc = fmean(aucs or [0.5])
        passes = auc >= _PASS_MARK and min(counts) >= _FEWEST_TO_LIST
        listings[language] = Listing(auc, passes or language in also)
    nlp.meta.update(
        languages=[ENGLISH, *(language for language, own in listings.items() if own.is_listed)],
        description="Marks the words that make a comment offensive, in several languages.",
    )
    return listings
