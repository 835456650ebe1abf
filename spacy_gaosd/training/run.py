"""A training run: its data, its epochs and its checkpoints. `gaosd.loop` has the dual loop."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

from ..core.posts import Post
from ..formats.corpus import count_repairs, write_corpus
from ..formats.outputs import (
    make_git_ignored_folder,
    replacing_pipeline,
    require_replaceable_by_pipeline,
    write_json,
)
from ..models.devices import seed_stage
from ..pipeline.loading import load_pipeline
from .calibrating import merge_heads
from .checkpoint import Checkpoint, hash_local_models, name_run
from .gaosd.augmenter import Draw
from .gaosd.loop import DualLoop
from .gaosd.reinforce import REMOVED_REWARD
from .history import (
    HEADER,
    Epoch,
    FineTuning,
    History,
    format_row,
    require_no_collapse,
    share_distinct_bigrams,
)
from .settings import RunSettings
from .splits import Splits, read_splits, without_spans
from .teacher.mixing import read_dev, read_table
from .trainer import TaggerTrainer


class TrainingRun:
    """One training run: of the dual loop, or of a plain tagger if `dual.samples` is 0.

    It reads and checks everything first, so that bad input stops a run before it writes.
    """

    def __init__(
        self,
        settings: RunSettings,
        output: Path,
        generated: Path,
        *,
        splits: Splits | None = None,
        generators: Path | None = None,
        tunes_threshold: bool = False,
    ) -> None:
        """Set up the run. `tunes_threshold` compares epochs at their best thresholds on dev."""
        # That suits a caller who will tune it later. Otherwise the tagger's own threshold is used.
        require_replaceable_by_pipeline(output / "model-trained")
        trainer = TaggerTrainer(settings)
        self.spans_key = trainer.tagger.key
        splits = splits or read_splits(settings, self.spans_key)
        # A run that release 0.1.0 began has this name, and resumes on the same posts.
        self.name = name_run(settings, splits)
        if not (output / "runs" / self.name).exists():
            # Without held-out posts this is the papers' setting, and train stays as released.
            splits = splits.without_twins() if settings.paths.held_out else splits
            self.name = name_run(settings, splits, hash_local_models(settings.model_names))
        if (output / "runs" / self.name).exists():
            settings = _without_removed_reward(settings)
        self._threshold = None if tunes_threshold else trainer.tagger.cfg["threshold"]
        self._settings, self._trainer, self._splits = settings, trainer, splits
        self._output, self._generators = output, generators
        self._mix = read_table(Path(settings.dual.mix)) if settings.dual.mix else {}
        trainer.initialize(splits)
        state, self._loop = trainer.state(), None
        if settings.dual.samples != 0:
            self._loop = DualLoop(settings, splits, trainer)
            state |= self._loop.state()
        self._generated = generated / self.name
        self._checkpoint = Checkpoint(output / "runs" / self.name, state)
        trainer.saves_folder = self._checkpoint.folder

    def train(self) -> History:
        """Run the epochs that are left, and copy the best one's pipeline to `model-trained`."""
        dual, originals = self._settings.dual, self._splits.originals
        print(
            f"Run {self.name}: {len(originals):,} training posts, "
            f"{count_repairs(originals):,} spans repaired to whole words."
        )
        for name, (posts, per_epoch, _) in self._splits.extra.items():
            print(f"  and {per_epoch:,} an epoch of the {len(posts):,} in extra.{name}")
        with self._checkpoint.claimed():
            history = self._checkpoint.restore()
            if history:
                print(f"Resuming with {len(history.epochs)} of {dual.epochs} epochs done.")
                print(f"To start again, as after editing code, delete {self._checkpoint.folder}.")
            else:
                history = History(self._pretrain(), [], dual.keep_last, self._threshold)
                self._checkpoint.save(history, self._trainer.nlp)

            rows = [format_row(epoch, dual.epochs) for epoch in history.epochs]
            print(HEADER, *rows, sep="\n", flush=True)
            while not history.is_finished(dual):
                history.epochs.append(self._run_epoch(history))
                self._checkpoint.save(history, self._trainer.nlp)
                print(format_row(history.epochs[-1], dual.epochs), flush=True)

            with replacing_pipeline(self._output / "model-trained") as draft:
                best = self._checkpoint.best_pipeline(history)
                if self._mix:
                    dev = read_dev(self._mix, Path(dual.mix_rows))
                    merge_heads(load_pipeline(best), self._mix, dev).to_disk(draft)
                else:
                    shutil.copytree(best, draft)
            data = self._splits.count_posts(len(history.epochs))
            summary = {"run": self.name, "data": data, "best_epoch": history.best.epoch}
            write_json(self._output / "history.json", summary | asdict(history))
        return history

    def _pretrain(self) -> FineTuning:
        if not self._loop:
            return FineTuning()
        return self._loop.pretrain(self._generators, self._checkpoint.folder)

    def _run_epoch(self, history: History) -> Epoch:
        epoch, dual = Epoch(epoch=len(history.epochs) + 1), self._settings.dual
        seed_stage(self._settings.training.seed, f"epoch {epoch.epoch}")
        originals = self._splits.originals
        if dual.one_pass:
            originals = originals[epoch.epoch - 1 :: dual.epochs]

        def train_tagger(samples: Draw) -> None:
            if self._loop:
                self._save_samples(epoch, samples)
                require_no_collapse([*history.epochs, epoch][0], epoch)
            generated = [post._replace(weight=dual.weight_of_samples) for post in samples.posts]
            with epoch.timing("train"):
                posts = self._choose_posts([*originals, *generated], epoch.epoch)
                losses = self._trainer.train_epoch(posts, epoch.epoch)
            epoch.loss, epoch.steps = fmean(losses), len(losses)

        if self._loop:
            self._loop.run_epoch(epoch, originals, train_tagger)
        else:
            train_tagger(Draw([], [], {}))
        self._trainer.record_data(self._splits.count_posts(epoch.epoch))
        with epoch.timing("dev"):
            epoch.dev_f1 = self._trainer.score(self._splits.dev, history.threshold)
        return epoch

    def _choose_posts(self, marked: list[Post], number: int) -> list[Post]:
        stage, others = self._settings.dual.place_of(number)[0], []
        if stage.learn == "spans":
            return stage.draw(marked)
        for extra in self._splits.extra.values():
            own = extra.for_epoch(number)
            others += self._trainer.label(own) if extra.self_labelled else own
        if stage.learn == "all":
            return stage.draw([*marked, *others])
        if stage.learn == "comments":
            return stage.draw(without_spans(others))
        # A tagger that marks nothing has no spans to teach itself.
        return self._trainer.label(stage.draw(others)) or stage.draw(marked)

    def _save_samples(self, epoch: Epoch, samples: Draw) -> None:
        epoch.kept, epoch.dropped = len(samples.kept), samples.dropped
        epoch.usable = len(samples.kept) / max(1, len(samples.drawn))
        epoch.distinct_bigrams = share_distinct_bigrams(samples.drawn)
        if not samples.kept:
            print(f"Epoch {epoch.epoch} has no usable samples: training on the originals alone.")
        make_git_ignored_folder(self._generated)
        path = self._generated / f"epoch-{epoch.epoch:02}.spacy"
        write_corpus(path, samples.posts, self.spans_key)


def _without_removed_reward(settings: RunSettings) -> RunSettings:
    """Let a run that an earlier release began with that reward go on with none."""
    if settings.dual.reward.get("@misc") != REMOVED_REWARD:
        return settings
    print(f"{REMOVED_REWARD} is gone, so this run goes on with no reward.")
    changes = {"reward": {"@misc": "spacy-gaosd.PaperReward.v1"}, "reinforce_rate": 0}
    return replace(settings, dual=settings.dual.model_copy(update=changes))
