"""The paper's reward for generated samples, by how useful and how diverse they are."""

import random
from dataclasses import dataclass

import numpy as np
from scipy.stats import entropy
from sklearn.cluster import KMeans

from ...backends.arrays import Floats
from ...backends.predictions import Prediction
from ...core.errors import require_range
from ...core.metrics import score_posts
from ...pipeline.component import ToxicSpanCategorizer
from .reinforce import PAPERS_RULE, Posts, Rewards


@dataclass(frozen=True)
class PaperReward:
    """The GAOSD paper's reward: one number for all the samples, from tagger F1 and diversity."""

    usefulness_weight: float
    diversity_weight: float
    max_clusters: int
    max_originals: int | None
    rule = PAPERS_RULE

    def __post_init__(self) -> None:
        require_range("usefulness_weight", self.usefulness_weight, 0)
        require_range("diversity_weight", self.diversity_weight, 0)
        if self.max_originals is not None:
            require_range("max_originals", self.max_originals, 1)
        require_range("max_clusters", self.max_clusters, 2)

    def __call__(self, tagger: ToxicSpanCategorizer, originals: Posts, samples: Posts) -> Rewards:
        if self.max_originals and len(originals) > self.max_originals:
            originals = random.sample(originals, self.max_originals)
        texts, predictor = [post.text for post in [*originals, *samples]], tagger.predictor
        results, summaries = predictor.read_each(texts, "Rewards", predictor.results, _summaries)
        predicted = (result.ranges for result in results[: len(originals)])
        usefulness = score_posts(predicted, (post.ranges for post in originals)).f1
        old, new = np.split(np.stack(summaries), [len(originals)])
        diversity = count_clusters(old, new, self.max_clusters)
        reward = self.usefulness_weight * usefulness + self.diversity_weight * diversity
        return Rewards([reward] * len(samples), {"usefulness": usefulness, "diversity": diversity})


def count_clusters(originals: Floats, samples: Floats, max_clusters: int) -> float:
    """Cluster all the vectors, and return how many clusters the samples fill, as exp(entropy).

    Choosing k by silhouette fails, as a tagger's vectors nearly always split best in two.
    """
    vectors = np.concatenate([originals, samples])
    k = min(max_clusters, len(np.unique(vectors, axis=0)))
    sizes = np.bincount(KMeans(k, n_init=1).fit(vectors).predict(samples))
    return float(np.exp(entropy(sizes)))


def _summaries(prediction: Prediction) -> list[Floats]:
    return list(prediction.summaries)
