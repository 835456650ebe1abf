"""GAOSD's reward: one number for the whole set of samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from spacy.util import registry

from ..errors import require_range
from ..metrics import score_posts
from ..models.tagger import Tagged
from ..pipeline.tagging import read_tagged
from ..pipeline.toxic_spancat import ToxicSpanCategorizer
from ..posts import Post
from ..verdicts import Verdict
from .rewards import Reward, Rewards, UpdateRule, draw_originals

# The silhouette takes quadratic time, so it is estimated on this many posts.
_SILHOUETTE_POSTS = 2000


@registry.misc("spacy-gaosd.PaperReward.v1")
def make_paper_reward(
    usefulness_weight: float = 0.1,
    diversity_weight: float = 0.05,
    max_clusters: int = 20,
    max_originals: int | None = None,
) -> Reward:
    require_range("usefulness_weight", usefulness_weight, 0)
    require_range("diversity_weight", diversity_weight, 0)
    require_range("max_clusters", max_clusters, 2)
    if max_originals is not None:
        require_range("max_originals", max_originals, 1)
    return PaperReward(usefulness_weight, diversity_weight, max_clusters, max_originals)


@dataclass(frozen=True)
class PaperReward:
    usefulness_weight: float
    diversity_weight: float
    max_clusters: int
    max_originals: int | None
    rule = UpdateRule()
    held_out_share = 0.0

    def __call__(
        self,
        tagger: ToxicSpanCategorizer,
        originals: Sequence[Post],
        samples: Sequence[Post],
        held_out: Sequence[Post] = (),
    ) -> Rewards:
        originals = draw_originals(originals, self.max_originals)

        def read(tagged: Tagged) -> list[tuple[Verdict, NDArray[np.float32]]]:
            summaries = tagged.summaries.cpu().numpy()
            return list(zip(tagger.rules.verdicts(tagged), summaries, strict=True))

        texts = [post.text for post in [*originals, *samples]]
        verdicts, summaries = zip(*read_tagged(tagger, texts, read, "Rewards"), strict=True)
        predicted = (verdict.ranges for verdict in verdicts[: len(originals)])
        usefulness = score_posts(predicted, (post.ranges for post in originals)).f1
        diversity = count_clusters(np.stack(summaries), self.max_clusters)
        reward = self.usefulness_weight * usefulness + self.diversity_weight * diversity
        return Rewards([reward] * len(samples), {"usefulness": usefulness, "diversity": diversity})


def count_clusters(vectors: NDArray[np.float32], max_clusters: int) -> int:
    """The K from 2 to `max_clusters` whose K-means clusters have the best silhouette."""
    judged = np.random.permutation(len(vectors))[:_SILHOUETTE_POSTS]
    distances = pairwise_distances(vectors[judged])
    n_distinct = len(np.unique(vectors[judged], axis=0))
    silhouettes = {}
    for k in range(2, min(max_clusters, n_distinct, len(judged) - 1) + 1):
        labels = KMeans(k, n_init=1).fit_predict(vectors)[judged]
        if len(set(labels)) > 1:
            silhouettes[k] = silhouette_score(distances, labels, metric="precomputed")
    return max(silhouettes, key=silhouettes.__getitem__, default=1)
