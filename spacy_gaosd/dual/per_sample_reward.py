"""A reward that tells one sample from another, which the paper's cannot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from spacy.util import minibatch, registry
from torch import Tensor
from torch.nn import functional

from ..errors import InputError, require_choice, require_range
from ..models.tagger import TaggerModel
from ..offsets import overlapping_range
from ..pipeline.tagging import read_tagged
from ..pipeline.toxic_spancat import ToxicSpanCategorizer
from ..posts import Post
from .rewards import Reward, Rewards, UpdateRule, draw_originals

_POSTS_AT_ONCE = 256


@registry.misc("spacy-gaosd.PerSampleReward.v1")
def make_per_sample_reward(
    usefulness_weight: float = 0.1,
    diversity_weight: float = 0.05,
    usefulness: str = "agreement",
    held_out_share: float = 0.2,
    max_originals: int | None = None,
    steps: int = 6,
    kl_weight: float = 0.05,
) -> Reward:
    require_range("usefulness_weight", usefulness_weight, 0)
    require_range("diversity_weight", diversity_weight, 0)
    if not usefulness_weight + diversity_weight:
        raise InputError("Both weights are 0. For no reward, set dual.reinforce_rate to 0.")
    require_choice("usefulness", usefulness, ["gradient", "agreement"])
    require_range("held_out_share", held_out_share, 0.01, 0.5)
    if max_originals is not None:
        require_range("max_originals", max_originals, 1)
    require_range("steps", steps, 1)
    require_range("kl_weight", kl_weight, 0)
    return PerSampleReward(
        {"usefulness": usefulness_weight, "diversity": diversity_weight},
        usefulness,
        held_out_share if usefulness_weight and usefulness == "gradient" else 0,
        max_originals,
        UpdateRule(steps, has_baseline=True, kl_weight=kl_weight, unusable_penalty=1),
    )


@dataclass(frozen=True)
class PerSampleReward:
    weights: dict[str, float]
    usefulness: str
    held_out_share: float
    max_originals: int | None
    rule: UpdateRule

    def __call__(
        self,
        tagger: ToxicSpanCategorizer,
        originals: Sequence[Post],
        samples: Sequence[Post],
        held_out: Sequence[Post] = (),
    ) -> Rewards:
        terms = {}
        if self.weights["usefulness"]:
            terms["usefulness"] = (
                align_gradients(tagger.model, samples, held_out)
                if self.usefulness == "gradient"
                else score_own_spans(tagger, samples)
            )
        if self.weights["diversity"]:
            originals = draw_originals(originals, self.max_originals)
            terms["diversity"] = distance_from_nearest(tagger, samples, originals)
        # In units of its own spread, so that the weights alone decide what each term counts for.
        total = torch.stack(
            [
                self.weights[name] * values / values.std(correction=0).clamp(min=1e-3)
                for name, values in terms.items()
            ]
        ).sum(0)
        return Rewards(
            (total / sum(self.weights.values())).tolist(),
            {name: values.mean().item() for name, values in terms.items()},
        )


def align_gradients(
    model: TaggerModel, samples: Sequence[Post], held_out: Sequence[Post]
) -> Tensor:
    """The cosine of each sample's gradient with that of the held-out posts, on the head.

    Above zero, a step on the sample also lowers the loss of posts that the tagger has not seen.
    """
    target = sum(_head_gradients(model, held_out), torch.zeros(1))
    cosines = [
        functional.cosine_similarity(own, target, 0) for own in _head_gradients(model, samples)
    ]
    return torch.stack(cosines)


def score_own_spans(tagger: ToxicSpanCategorizer, samples: Sequence[Post]) -> Tensor:
    """The tagger's mean score for the words that each sample marks."""
    texts, means = [post.text for post in samples], []
    scores = read_tagged(tagger, texts, tagger.rules.unit_scores, "Rewards")
    for post, (units, probabilities) in zip(samples, scores, strict=True):
        marked = probabilities[overlapping_range(units, post.ranges) >= 0]
        means.append(marked.sum() / max(1, len(marked)))
    return torch.tensor(means, dtype=torch.float32)


def distance_from_nearest(
    tagger: ToxicSpanCategorizer, samples: Sequence[Post], originals: Sequence[Post]
) -> Tensor:
    """The cosine distance of each sample's [CLS] vector from the nearest original's."""
    texts = [post.text for post in [*samples, *originals]]
    summaries = read_tagged(
        tagger, texts, lambda tagged: tagged.summaries.cpu().unbind(), "Rewards"
    )
    own, others = functional.normalize(torch.stack(summaries)).split([len(samples), len(originals)])
    return torch.cat([1 - (some @ others.T).amax(1) for some in own.split(_POSTS_AT_ONCE)])


def _head_gradients(model: TaggerModel, posts: Sequence[Post]) -> Iterator[Tensor]:
    """The encoder reads many posts at once, and the head then takes them one by one."""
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
