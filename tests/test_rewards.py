import numpy as np
import pytest
import spacy

from spacy_gaosd.dual.paper_reward import count_clusters, make_paper_reward

from .helpers import post


@pytest.mark.parametrize("n_clusters", [2, 5])
def test_the_silhouette_finds_separate_clusters(n_clusters):
    np.random.seed(0)
    vectors = np.repeat(np.eye(n_clusters) * 50, 30, axis=0)
    assert count_clusters(vectors + np.random.randn(*vectors.shape), 10) == n_clusters


@pytest.mark.parametrize("vectors", [np.ones((9, 3)), np.eye(2)])
def test_too_few_distinct_posts_are_one_cluster(vectors):
    assert count_clusters(vectors, 10) == 1


def test_the_paper_reward_is_one_weighted_sum_for_every_sample(saved_pipeline):
    tagger = spacy.load(saved_pipeline).get_pipe("toxic_spancat")
    # The tagger knows only the first of these insults.
    originals = [post("you «idiot»"), post("you «fool»")]
    samples = [post("what a «moron»"), post("such «idiots»"), post("an «idiot» here")]
    per_sample, terms = make_paper_reward(max_clusters=2)(tagger, originals, samples)
    assert terms == {"usefulness": 0.5, "diversity": 2}
    assert per_sample == pytest.approx([0.1 * 0.5 + 0.05 * 2] * 3)
    estimate = make_paper_reward(max_originals=1)(tagger, originals, samples)
    assert estimate.terms["usefulness"] in (0, 1)
