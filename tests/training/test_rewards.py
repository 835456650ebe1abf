import numpy as np
import pytest
import spacy

from spacy_gaosd.registry import make_paper_reward
from spacy_gaosd.training.gaosd.rewards import count_clusters

from ..support.helpers import post


def topics(count):
    """As a tagger's vectors do, they split in two far more widely than by topic."""
    places = np.arange(240) % count
    return np.column_stack([500 * (places % 2), 50 * np.eye(12)[places]]) + np.random.normal(
        0, 1, (240, 13)
    )


@pytest.mark.parametrize("n_topics", [1, 3, 8, 12])
def test_more_varied_samples_are_more_clusters(n_topics):
    np.random.seed(0)
    assert count_clusters(topics(12), topics(n_topics), 12) == pytest.approx(n_topics)


@pytest.mark.parametrize("vectors", [np.ones((9, 3)), np.eye(3)[:1]])
def test_one_distinct_sample_is_one_cluster(vectors):
    assert count_clusters(np.eye(3), vectors, 10) == 1


def test_the_paper_reward_is_one_weighted_sum_for_every_sample(saved_pipeline):
    tagger = spacy.load(saved_pipeline).get_pipe("toxic_spancat")
    # The tagger knows only the first of these insults.
    originals = [post("you «idiot»"), post("you «fool»")]
    # Copies of one original fill one cluster, and copies of both fill two.
    for samples, clusters in [(4 * originals[:1], 1), (2 * originals, 2)]:
        per_sample, terms, _ = make_paper_reward(max_clusters=5)(tagger, originals, samples)
        assert terms == pytest.approx({"usefulness": 0.5, "diversity": clusters})
        assert per_sample == pytest.approx([0.1 * 0.5 + 0.05 * clusters] * 4)
    estimate = make_paper_reward(max_originals=1)(tagger, originals, samples)
    assert estimate.terms["usefulness"] in (0, 1)
