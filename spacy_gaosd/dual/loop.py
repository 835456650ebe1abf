"""GAOSD's dual training. With `dual.samples = 0` it trains a plain tagger."""

import shutil
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import torch

from ..data.corpus import count_repairs, write_corpus
from ..files import (
    make_git_ignored_folder,
    replacing_pipeline,
    require_replaceable_by_pipeline,
    write_json,
)
from ..generation.filtering import Sample
from ..posts import Post
from ..runtime import seed_stage
from .augmenter import Augmenter
from .checkpoint import Checkpoint, name_run
from .history import HEADER, Epoch, FineTuning, History, format_row
from .settings import RunSettings
from .splits import Splits
from .tagger_training import TaggerTrainer


class DualRun:
    """Reads and checks everything first, so that bad input stops a run before it writes."""

    def __init__(
        self,
        settings: RunSettings,
        trainer: TaggerTrainer,
        splits: Splits,
        device: torch.device,
        *,
        output: Path,
        generated: Path,
    ) -> None:
        require_replaceable_by_pipeline(output / "model-trained")
        self._settings = settings
        self._trainer = trainer
        self._splits = splits
        self._output = output
        self._reward = settings.make_reward()

        self._trainer.initialize(splits, device)
        state = self._trainer.state()

        self._augmenter = None
        if settings.dual.samples != 0:
            self._seed("generator")
            self._augmenter = Augmenter(settings, self._splits, device)
            state |= self._augmenter.state()

        self.name = name_run(settings, self._splits)
        self._generated = generated / self.name
        self._checkpoint = Checkpoint(output / "runs" / self.name, state)

    def train(self) -> History:
        """Run the epochs that are left, and copy the best one's pipeline to `model-trained`."""
        dual, originals = self._settings.dual, self._splits.originals
        print(
            f"Run {self.name}: {len(originals):,} training posts, "
            f"{count_repairs(originals):,} spans repaired to whole words."
        )
        for name, (posts, per_epoch) in self._splits.extra.items():
            print(f"  and {per_epoch:,} an epoch of the {len(posts):,} in extra.{name}")
        with self._checkpoint.claimed():
            history = self._checkpoint.restore()
            if history:
                print(f"Resuming with {len(history.epochs)} of {dual.epochs} epochs done.")
            else:
                history = History(self._fine_tune(), epochs=[], keep_last=dual.keep_last)
                self._checkpoint.save(history, self._trainer.nlp)

            rows = [format_row(epoch, dual.epochs) for epoch in history.epochs]
            print(HEADER, *rows, sep="\n", flush=True)
            while not history.is_finished(dual):
                history.epochs.append(self._run_epoch(len(history.epochs) + 1))
                self._checkpoint.save(history, self._trainer.nlp)
                print(format_row(history.epochs[-1], dual.epochs), flush=True)

            with replacing_pipeline(self._output / "model-trained") as draft:
                shutil.copytree(self._checkpoint.best_pipeline(history), draft)
            data = self._splits.count_posts(len(history.epochs))
            summary = {"run": self.name, "data": data, "best_epoch": history.best.epoch}
            write_json(self._output / "history.json", summary | asdict(history))
        return history

    def _fine_tune(self) -> FineTuning:
        self._seed("fine-tuning")
        return self._augmenter.fine_tune() if self._augmenter else FineTuning()

    def _run_epoch(self, number: int) -> Epoch:
        self._seed(f"epoch {number}")
        epoch = Epoch(epoch=number)
        originals = self._splits.originals

        samples = self._draw_samples(epoch)
        weight = self._settings.dual.sample_weight
        generated = [sample.post._replace(weight=weight) for sample in samples]

        with epoch.timing("train"):
            extra = self._take_extra_posts(number)
            epoch.loss = self._trainer.train_epoch([*originals, *generated, *extra], number)
        self._trainer.record_data(self._splits.count_posts(number))

        if self._augmenter and samples:
            with epoch.timing("reward"):
                rewards = self._reward(self._trainer.tagger, originals, generated)
            epoch.reward, epoch.reward_terms = fmean(rewards.per_sample), rewards.terms
            with epoch.timing("reinforce"):
                self._augmenter.reinforce(samples, rewards.per_sample)

        with epoch.timing("dev"):
            epoch.dev_f1 = self._trainer.score(self._splits.dev)
        return epoch

    def _take_extra_posts(self, number: int) -> list[Post]:
        posts = []
        for extra in self._splits.extra.values():
            own = extra.for_epoch(number)
            posts += self._trainer.label(own) if extra.self_labelled else own
        return posts

    def _draw_samples(self, epoch: Epoch) -> list[Sample]:
        """Sample, filter, and write the epoch's corpus."""
        if not self._augmenter:
            return []
        with epoch.timing("sample"):
            samples, epoch.dropped = self._augmenter.draw()
        epoch.kept = len(samples)
        if not samples:
            print(f"Epoch {epoch.epoch} has no usable samples: training on the originals alone.")
        make_git_ignored_folder(self._generated)
        path = self._generated / f"epoch-{epoch.epoch:02}.spacy"
        write_corpus(path, (sample.post for sample in samples), self._trainer.tagger.key)
        return samples

    def _seed(self, stage: str) -> None:
        seed_stage(self._settings.training.seed, stage)
