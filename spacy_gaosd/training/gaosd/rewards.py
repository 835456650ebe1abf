"""Rewards for generated samples, by how useful and how diverse they are."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from scipy.stats import entropy
from sklearn.cluster import KMeans
from spacy.util import minibatch
from torch import Tensor
from torch.nn import functional

from ...backends.arrays import Floats
from ...backends.predictions import Prediction
from ...core.errors import InputError, require_choice, require_range
from ...core.metrics import score_posts
from ...core.offsets import overlapping_range
from ...models.tagger import TorchTagger
from ...pipeline.component import ToxicSpanCategorizer
from .reinforce import PAPERS_RULE, Posts, Rewards, UpdateRule

_POSTS_AT_ONCE = 256


@dataclass(frozen=True)
class PaperReward:
    """The GAOSD paper's reward: one number for all the samples, from tagger F1 and diversity."""

    usefulness_weight: float
    diversity_weight: float
    max_clusters: int
    max_originals: int | None
    rule = PAPERS_RULE
    held_out_share = 0.0

    def __post_init__(self) -> None:
        _require_weights(self.usefulness_weight, self.diversity_weight, self.max_originals)
        require_range("max_clusters", self.max_clusters, 2)

    def __call__(
        self, tagger: ToxicSpanCategorizer, originals: Posts, samples: Posts, held_out: Posts = ()
    ) -> Rewards:
        originals = _draw_originals(originals, self.max_originals)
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


class PerSampleReward:
    """Scores each sample for usefulness and diversity, where the paper's scores only the set."""

    def __init__(
        self,
        usefulness_weight: float,
        diversity_weight: float,
        usefulness: str,
        held_out_share: float,
        max_originals: int | None,
        steps: int,
        kl_weight: float,
    ) -> None:
        _require_weights(usefulness_weight, diversity_weight, max_originals)
        if not usefulness_weight + diversity_weight:
            raise InputError("Both weights are 0. For no reward, set dual.reinforce_rate to 0.")
        require_choice("usefulness", usefulness, ["gradient", "agreement"])
        require_range("held_out_share", held_out_share, 0.01, 0.5)
        self.weights = {"usefulness": usefulness_weight, "diversity": diversity_weight}
        self.usefulness, self.max_originals = usefulness, max_originals
        needs_held_out = usefulness_weight and usefulness == "gradient"
        self.held_out_share = held_out_share if needs_held_out else 0
        self.rule = UpdateRule.per_sample(steps, kl_weight, unusable_penalty=1)

    def __call__(
        self, tagger: ToxicSpanCategorizer, originals: Posts, samples: Posts, held_out: Posts = ()
    ) -> Rewards:
        terms = {}
        if self.weights["usefulness"]:
            terms["usefulness"] = (
                align_gradients(tagger.model, samples, held_out)
                if self.usefulness == "gradient"
                else score_own_spans(tagger, samples)
            )
        if self.weights["diversity"]:
            originals = _draw_originals(originals, self.max_originals)
            terms["diversity"] = distance_from_nearest(tagger, samples, originals)
        # Each term is divided by its spread, so that the weights alone decide how much it counts.
        total = sum(
            self.weights[name] * values / values.std(correction=0).clamp(min=1e-3)
            for name, values in terms.items()
        )
        means = {name: values.mean().item() for name, values in terms.items()}
        return Rewards(torch.div(total, sum(self.weights.values())).tolist(), means)


def align_gradients(model: TorchTagger, samples: Posts, held_out: Posts) -> Tensor:
    """Return the cosine between each sample's gradient on the head and the held-out posts'.

    Above zero, a step on the sample also lowers the loss of posts that the tagger has not seen.
    """
    target = sum(_head_gradients(model, held_out), torch.zeros(1))
    gradients = _head_gradients(model, samples)
    return torch.stack([functional.cosine_similarity(own, target, 0) for own in gradients])


def score_own_spans(tagger: ToxicSpanCategorizer, samples: Posts) -> Tensor:
    """Return the tagger's mean score for the words that each sample marks."""
    texts, means = [post.text for post in samples], []
    scores = tagger.predictor.for_each(texts, tagger.predictor.unit_scores, "Rewards")
    for post, (units, probabilities) in zip(samples, scores, strict=True):
        marked = probabilities[overlapping_range(units, post.ranges) >= 0]
        means.append(marked.sum() / max(1, len(marked)))
    return torch.tensor(means, dtype=torch.float32)


def distance_from_nearest(tagger: ToxicSpanCategorizer, samples: Posts, originals: Posts) -> Tensor:
    """Return the cosine distance of each sample's [CLS] vector from the nearest original's."""
    texts = [post.text for post in [*samples, *originals]]
    summaries = tagger.predictor.for_each(texts, _summaries, "Rewards")
    vectors = functional.normalize(torch.as_tensor(np.stack(summaries)))
    own, others = vectors.split([len(samples), len(originals)])
    return torch.cat([1 - (some @ others.T).amax(1) for some in own.split(_POSTS_AT_ONCE)])


def _head_gradients(model: TorchTagger, posts: Posts) -> Iterator[Tensor]:
    """Yield each post's gradient on the head. The encoder runs in batches, and the head singly."""
    head = model.head
    for some in minibatch(posts, _POSTS_AT_ONCE):
        pieces = model.split([post.text for post in some])
        with torch.no_grad():
            features = model.encoder.encode(pieces, is_train=False).features
        for post, own in zip(some, features.tensor_split(pieces.cuts[1:-1].tolist()), strict=True):
            alone = model.split([post.text])
            loss = head.loss(head(own, alone), head.units(alone), post.ranges)
            parts = torch.autograd.grad(loss, list(head.parameters()))
            yield torch.cat([part.flatten() for part in parts]).cpu()


def _summaries(prediction: Prediction) -> list[Floats]:
    return list(prediction.summaries)


def _draw_originals(originals: Posts, limit: int | None) -> Posts:
    return random.sample(originals, limit) if limit and len(originals) > limit else originals


def _require_weights(
    usefulness_weight: float, diversity_weight: float, max_originals: int | None
) -> None:
    require_range("usefulness_weight", usefulness_weight, 0)
    require_range("diversity_weight", diversity_weight, 0)
    if max_originals is not None:
        require_range("max_originals", max_originals, 1)
