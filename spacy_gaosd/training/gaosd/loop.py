"""GAOSD's dual loop: GPT-2 writes samples for the tagger, and the tagger's reward trains GPT-2."""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from ...core.errors import InputError
from ...core.posts import Post
from ...models.devices import seed_stage
from ..history import Epoch, FineTuning
from ..resuming import Stateful
from ..settings import RunSettings
from ..splits import Splits
from ..trainer import TaggerTrainer
from .augmenter import Augmenter, Draw
from .disagreement import DisagreementReward
from .reinforce import PAPERS_RULE, make_reward


class DualLoop:
    """Trains the generator and the tagger together, one epoch at a time."""

    def __init__(self, settings: RunSettings, splits: Splits, trainer: TaggerTrainer) -> None:
        self._dual, self._seed, self._trainer = settings.dual, settings.training.seed, trainer
        self._reward = make_reward(self._dual.reward)
        if isinstance(self._reward, DisagreementReward) and not self._dual.judge.models:
            raise InputError("This reward needs a judge. Name one in dual.judge.models.")
        self._rule = self._reward.rule if self._dual.has_reward else PAPERS_RULE
        self._originals = splits.originals
        # The critic is the tagger that gives the rewards. Only an ablation has a second one.
        self._critic = trainer
        if self._dual.has_reward and self._dual.frozen_critic:
            self._critic = TaggerTrainer(settings)
            self._critic.initialize(splits)
        seed_stage(self._seed, "generator")
        self._generator = Augmenter(settings, splits, self._rule)

    def run_epoch(
        self, epoch: Epoch, originals: list[Post], train_tagger: Callable[[Draw], None]
    ) -> None:
        """Sample, train the tagger and reward the generator, in the order that the reward needs.

        `train_tagger` makes one pass over the originals and the samples that it is given.
        """
        if self._rule is PAPERS_RULE:
            # As in the paper: sample, train the tagger, and reward the generator by the result.
            samples = self._sample(epoch, self._generator.count, Draw([], [], {}))
            self._count_mistakes(epoch, samples)
            train_tagger(samples)
            if self._dual.has_reward and epoch.epoch < self._dual.epochs:
                self._reinforce(epoch, samples, originals)
            return

        # Our reward needs a tagger that has learnt something, but has not yet seen the samples.
        samples, rounds = Draw([], [], {}), self._rule.steps if epoch.epoch > 1 else 1
        for turn in range(rounds):
            new = self._sample(epoch, (self._generator.count + turn) // rounds, samples)
            if epoch.epoch > 1:
                self._reinforce(epoch, new, [*self._originals, *samples.posts])
            samples = samples.plus(new)
        self._count_mistakes(epoch, samples)
        train_tagger(samples)

    def _sample(self, epoch: Epoch, count: int, earlier: Draw) -> Draw:
        with epoch.timing("sample"):
            return self._generator.draw(count, earlier.kept)

    def _reinforce(self, epoch: Epoch, samples: Draw, originals: list[Post]) -> None:
        """Score the samples and update the generator. The log keeps an epoch's last round only."""
        if not samples.kept:
            return
        with epoch.timing("reward"):
            rewards = self._reward(self._critic.tagger, originals, samples.posts)
        epoch.reward, epoch.reward_terms = fmean(rewards.per_sample), rewards.terms
        with epoch.timing("reinforce"):
            epoch.kl = self._generator.reinforce(samples, rewards)

    def _count_mistakes(self, epoch: Epoch, samples: Draw) -> None:
        if (judge := self._generator.judge) and epoch.epoch > 1:
            with epoch.timing("finds"):
                epoch.finds = judge.count_finds(self._trainer.tagger, samples.posts)

    def state(self) -> dict[str, Stateful]:
        """Return the parts that a checkpoint must hold, besides the tagger."""
        if self._critic is self._trainer:
            return self._generator.state()
        return {"critic": self._critic.tagger.model.torch_module, **self._generator.state()}

    def pretrain(self, shared: Path | None, saves: Path) -> FineTuning:
        """Fine-tune the generator, and train any second critic, before the first epoch."""
        seed_stage(self._seed, "fine-tuning")
        record = self._generator.fine_tune(shared, saves)
        if self._critic is not self._trainer:
            seed_stage(self._seed, "critic")
            with record.timing("critic"):
                for number in range(1, self._dual.epochs + 1):
                    self._critic.train_epoch(self._originals, number)
        return record
