"""Training in stages, such as the head first and then everything."""

import random
from collections.abc import Sequence
from itertools import cycle, islice
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from ..posts import Post


class Stage(BaseModel):
    """An item of dual.stages."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    learn: Literal["all", "spans", "comments", "own-spans"] = "all"
    epochs: int = Field(default=1, ge=1)
    head_only: bool = False
    posts: int | None = Field(default=None, ge=1)

    def draw(self, posts: Sequence[Post]) -> list[Post]:
        """An epoch's posts. If there are too few, they repeat."""
        if self.posts is None:
            return list(posts)
        return list(islice(cycle(random.sample(posts, len(posts))), self.posts))


def without_spans(posts: Sequence[Post]) -> list[Post]:
    """The comments that have a label of their own, with that alone."""
    return [
        Post(post.text, [], toxicity=post.toxicity, has_span_labels=False)
        for post in posts
        if post.toxicity is not None
    ]


class Place(NamedTuple):
    stage: Stage
    epochs_done: int  # Of that stage.


def list_places(stages: Sequence[Stage]) -> list[Place]:
    """One for each epoch."""
    return [Place(stage, done) for stage in stages for done in range(stage.epochs)]
