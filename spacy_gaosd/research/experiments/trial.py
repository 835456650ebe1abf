"""The dual loop's trial with the teacher as judge: do its samples beat as many real sentences?"""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from ...core.errors import InputError
from ...core.posts import Post
from ...core.stats import measure_auc
from ...models.devices import seed_stage
from ...pipeline.loading import analyze_texts, find_tagger
from ...pipeline.thresholds import score_thresholds
from ...training.distillation.course import Texts, in_fixed_order, list_real, prepare_lessons
from ...training.distillation.student import Recipe, make_student, train_student
from ...training.gaosd.augmenter import Augmenter, Draw
from ...training.gaosd.reinforce import make_reward
from ...training.settings import RunSettings
from ...training.splits import Splits
from ...training.teacher.lessons import Lesson
from ...training.teacher.mixing import Corpora, Heads, find_labels
from ...training.teacher.teaching import Teacher
from .records import Record

REAL = "real"
# If few samples are usable, the generator gets up to this many times the planned rounds.
_MOST_TRIES = 4


class Trial(NamedTuple):
    """A comparison of students that learn from added real sentences or from generated ones."""

    teacher: Teacher
    texts: Texts
    # The sources to rank, with the heads that mean `toxic`, and posts with marked words.
    dev: Corpora
    heads: Heads
    held_out: Sequence[Post]
    # Every student learns from `posts` real posts, plus up to `added` more sentences.
    posts: int
    added: int
    encoder: str
    cache: Path

    def run(self, settings: RunSettings) -> Record:
        """Train a student on each kind of added sentences, and score it. No test set is used."""
        seed = settings.training.seed
        drawn = in_fixed_order(self.texts.real)
        shared, others = drawn[: self.posts], drawn[self.posts :]
        base, students = self._teach(shared), {}

        def train(added: Sequence[Lesson]) -> Language:
            student = make_student(self.teacher.pattern, recipe := Recipe(self.encoder, 1, seed))
            lessons = {"real": base, "added": added}
            train_student(find_tagger(student).trainable_model(), lessons, recipe, self.cache)
            return student

        students["nothing"] = train([])
        real = self._teach(random.Random(seed).sample(others, min(len(others), self.added)))
        added = {REAL: real} | {
            name: self._teach([Post(post.text, []) for post in posts])
            for name, posts in self._generate(settings, shared, students["nothing"])
        }
        count = min(self.added, *map(len, added.values()))
        students |= {name: train(own[:count]) for name, own in added.items()}
        return {
            "added": count,
            "scores": {name: self._score(one) for name, one in students.items()},
        }

    def _teach(self, posts: Sequence[Post]) -> list[Lesson]:
        texts = Texts(posts, off_limits=self.texts.off_limits)
        reader = find_tagger(self.teacher.pattern).model
        return in_fixed_order(list_real(prepare_lessons(self.teacher, reader, texts, swapped=0)))

    def _generate(
        self, settings: RunSettings, shared: list[Post], critic: Language
    ) -> Iterator[tuple[str, list[Post]]]:
        """Yield one generator's samples: unrewarded, then rewarded for the critic's mistakes."""
        reward = make_reward(settings.dual.reward)
        seed_stage(settings.training.seed, "generator")
        augmenter = Augmenter(
            settings, Splits(shared, [], [*self.texts.off_limits], {}), reward.rule
        )
        augmenter.fine_tune()
        rounds = reward.rule.steps
        for name in ("unrewarded", "rewarded"):
            draw = Draw([], [], {})
            for _ in range(_MOST_TRIES * rounds):
                if len(draw.kept) >= self.added:
                    break
                new = augmenter.draw(-(-self.added // rounds), draw.kept)
                if name == "rewarded" and new.kept:
                    augmenter.reinforce(new, reward(find_tagger(critic), draw.posts, new.posts))
                draw = draw.plus(new)
            if not draw.kept:
                raise InputError(f"The generator wrote no usable sample: {draw.dropped}.")
            yield name, draw.posts

    def _score(self, student: Language) -> dict[str, float]:
        corpora = {name: posts for name, posts in self.dev.items() if name in self.heads}
        texts = [post.text for posts in corpora.values() for post in posts]
        scores = np.array([one.score for one in analyze_texts(student, texts, "Dev")])
        sources = find_labels(corpora, self.heads).values()
        return {
            "auc": fmean(measure_auc(scores[rows], shares >= 0.5) for rows, shares in sources),
            "f1": max(score_thresholds(find_tagger(student), self.held_out).values()),
        }


def format_trial(records: Sequence[Mapping]) -> Iterator[str]:
    """Yield lines with the means over the seeds, and each seed's gain over real sentences."""
    for name in records[0]["scores"]:
        for figure in ("auc", "f1"):
            own, real = (
                [100 * one["scores"][key][figure] for one in records] for key in (name, REAL)
            )
            spread = stdev(own) if len(own) > 1 else 0
            gains = ", ".join(f"{gain:+.1f}" for gain in np.subtract(own, real))
            mean = f"{fmean(own):5.1f} ± {spread:.1f}"
            yield f"{name:<12}{figure.upper():<4}{mean}  over real: {gains}"
