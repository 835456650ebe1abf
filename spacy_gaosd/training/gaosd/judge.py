"""A second opinion on each sample, from models that the loop does not train."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core.errors import InputError, loading
from ...core.posts import HARMLESS, KINDS, Post, is_toxic, kind_of
from ...core.results import TOXIC, Result
from ...core.stats import Rate
from ...models.pretrained import load_classifier
from ...moderation.mistakes import Finds
from ...pipeline.component import ToxicSpanCategorizer
from ...pipeline.loading import find_tagger, load_pipeline
from ..settings import JudgeSettings
from ..teacher.teaching import MixedTeacher

_MOST_WITNESSED = 100
_WITNESS_BATCH = 16


class Judge:
    """One or more fixed models that label the generator's samples with spans and kinds."""

    def __init__(self, settings: JudgeSettings) -> None:
        self._settings = settings
        self._models = list(map(_load_judge, settings.models))
        self._witness = Witness(settings.witness) if settings.witness else None

    def __call__(self, texts: Sequence[str]) -> list[Post | None]:
        """Label each text by the first model, or give None unless all are sure and agree."""
        opinions = [model.analyze(texts, "Judging") for model in self._models]
        return list(map(self._label, zip(*opinions, strict=True)))

    def count_finds(
        self, tagger: ToxicSpanCategorizer, samples: Sequence[Post]
    ) -> dict[str, float]:
        """Count the tagger's mistakes for the log, with the share that a witness confirms."""
        mistakes = Finds.of(tagger, samples).all
        marked = sum(kind_of(one.post) == HARMLESS for one in mistakes)
        counts: dict[str, float] = {
            "missed": len(mistakes) - marked,
            "wrongly_marked": marked,
            "words_at_fault": len({one.words for one in mistakes}),
        }
        if self._witness and mistakes:
            # A separate random generator, so that having a witness does not change the run.
            some = random.Random(0).sample(mistakes, min(len(mistakes), _MOST_WITNESSED))
            counts["confirmed"] = self._witness.confirm([one.post for one in some]).share or 0
        return counts

    def _label(self, opinions: Sequence[Result]) -> Post | None:
        first, limits = opinions[0], self._settings
        is_clean = all(one.score < limits.clean_below and not one.spans for one in opinions)
        is_abuse = all(one.score >= limits.toxic_from and one.spans for one in opinions)
        if not (is_clean or is_abuse):
            return None
        kinds = {kind: score for kind, score in first.scores.items() if kind in KINDS}
        return Post(first.text, first.ranges, toxicity=first.score, cats=kinds)


def _load_judge(name: str) -> ToxicSpanCategorizer | MixedTeacher:
    if name.endswith(".json"):
        return MixedTeacher(Path(name))
    return find_tagger(load_pipeline(name))


class Witness:
    """A classifier with no say in the reward, which exposes samples that only fool the judge."""

    def __init__(self, name: str) -> None:
        with loading(f"witness {name!r}"):
            self._classify = load_classifier(name, top_k=None)
        if TOXIC not in (self._classify.model.config.id2label or {}).values():
            raise InputError(f"The witness {name!r} has no label {TOXIC!r}.")

    def confirm(self, posts: Sequence[Post]) -> Rate:
        """Return the share of posts on which the witness agrees with the judge's label."""
        rows: Any = self._classify([post.text for post in posts], batch_size=_WITNESS_BATCH)
        scores = (one["score"] for row in rows for one in row if one["label"] == TOXIC)
        return Rate.of(
            is_toxic(score) == bool(post.ranges) for score, post in zip(scores, posts, strict=True)
        )
