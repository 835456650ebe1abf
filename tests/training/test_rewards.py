import numpy as np
import pytest
import spacy
import torch

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.registry import make_paper_reward, make_per_sample_reward
from spacy_gaosd.training.gaosd.rewards import align_gradients, count_clusters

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


@pytest.fixture(scope="module")
def tagger(saved_pipeline):
    return spacy.load(saved_pipeline).get_pipe("toxic_spancat")


def test_a_sample_is_useful_if_it_teaches_what_the_held_out_posts_need(tagger):
    held_out = [post("the «bus» was late"), post("such a «bus»")]
    samples = [post("what a «bus» here"), post("what a bus «here»"), post("what an idiot")]
    reward = make_per_sample_reward(diversity_weight=0, usefulness="gradient")
    helpful, *others = reward(tagger, held_out, samples, held_out).per_sample
    assert helpful > max(others)


def test_usefulness_is_the_cosine_of_the_heads_gradients(tagger):
    def gradient(one):
        model = tagger.model
        pieces = model.split([one.text])
        features = model.encoder.encode(pieces, is_train=False)
        logits = model.head(features.features.detach(), pieces)
        loss = model.head.loss(logits, model.head.units(pieces), one.ranges)
        return torch.cat(
            [part.flatten() for part in torch.autograd.grad(loss, [*model.head.parameters()])]
        )

    held_out = [post("the «bus» was late"), post(""), post("you idiot")]
    samples = [post("a «late» bus"), post("«you» moron, you"), post("«bus»")]
    target = sum(map(gradient, held_out))
    expected = torch.stack([torch.cosine_similarity(gradient(one), target, 0) for one in samples])
    torch.testing.assert_close(
        align_gradients(tagger.model, samples, held_out), expected, atol=1e-3, rtol=0
    )
    assert all(weight.grad is None for weight in tagger.model.torch_module.parameters())


def test_agreement_favours_spans_that_the_tagger_would_mark(tagger):
    reward = make_per_sample_reward(diversity_weight=0)
    right, wrong = reward(tagger, [], [post("you «idiot»"), post("«you» idiot")]).per_sample
    assert right - wrong == pytest.approx(2)
    assert reward.held_out_share == 0


def test_diversity_is_the_distance_from_the_nearest_original(tagger):
    originals = [post("you «idiot»"), post("the bus was late")]
    reward = make_per_sample_reward(usefulness_weight=0)
    copy, new = reward(tagger, originals, [originals[1], post("such «idiots» they are")]).per_sample
    assert copy == pytest.approx(0, abs=0.01)
    assert new > 0.01
    assert reward.held_out_share == 0


def test_a_lone_sample_gets_a_finite_reward(tagger):
    posts = [post("you «idiot»")]
    assert np.isfinite(
        make_per_sample_reward(usefulness="gradient")(tagger, posts, posts, []).per_sample
    ).all()


def test_a_reward_with_no_terms_is_refused():
    with pytest.raises(InputError, match=r"set dual\.reinforce_rate to 0"):
        make_per_sample_reward(usefulness_weight=0, diversity_weight=0)
