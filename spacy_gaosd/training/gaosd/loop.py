"""GAOSD's dual training. With `dual.samples = 0` it trains a plain tagger."""

import shutil
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from ...core.errors import InputError
from ...core.posts import Post
from ...formats.corpus import count_repairs, write_corpus
from ...formats.outputs import (
    make_git_ignored_folder,
    replacing_pipeline,
    require_replaceable_by_pipeline,
    write_json,
)
from ...models.devices import seed_stage
from ...pipeline.loading import load_pipeline
from ..calibrating import merge_heads
from ..checkpoint import Checkpoint, hash_local_models, name_run
from ..history import (
    HEADER,
    Epoch,
    FineTuning,
    History,
    format_row,
    require_no_collapse,
    share_distinct_bigrams,
)
from ..settings import RunSettings
from ..splits import Splits, hold_back, read_splits, without_spans
from ..teacher.mixing import read_dev, read_table
from ..trainer import TaggerTrainer
from .augmenter import Augmenter, Draw
from .disagreement import DisagreementReward
from .reinforce import PAPERS_RULE, make_reward


class DualRun:
    """Reads and checks everything first, so that bad input stops a run before it writes."""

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
        """Epochs are compared at the tagger's threshold, unless the caller will tune it on dev."""
        require_replaceable_by_pipeline(output / "model-trained")
        trainer = TaggerTrainer(settings)
        self.spans_key = trainer.tagger.key
        splits = splits or read_splits(settings, self.spans_key)
        # Release 0.1.0 gave a run this name. One that it began goes on as it began.
        self.name = name_run(settings, splits)
        if not (output / "runs" / self.name).exists():
            # Without held-out posts this is the papers' setting, and train stays as released.
            splits = splits.without_twins() if settings.paths.held_out else splits
            self.name = name_run(settings, splits, hash_local_models(settings.model_names))
        self._threshold = None if tunes_threshold else trainer.tagger.cfg["threshold"]
        self._settings, self._trainer, self._splits = settings, trainer, splits
        self._output, self._generators = output, generators
        self._mix = read_table(Path(settings.dual.mix)) if settings.dual.mix else {}
        self._reward = make_reward(settings.dual.reward)
        self._has_reward = settings.dual.has_reward
        if isinstance(self._reward, DisagreementReward) and not settings.dual.judge.models:
            raise InputError("This reward needs a judge. Name one in dual.judge.models.")
        share = self._reward.held_out_share if self._has_reward else 0
        self._seen, self._unseen = hold_back(splits.originals, share, settings.training.seed)

        self._trainer.initialize(splits)
        state = self._trainer.state()

        # The tagger that gives the rewards.
        self._critic = trainer
        if self._has_reward and settings.dual.frozen_critic:
            self._critic = TaggerTrainer(settings)
            self._critic.initialize(splits)
            state["critic"] = self._critic.tagger.model.torch_module

        self._augmenter = None
        if settings.dual.samples != 0:
            self._seed("generator")
            rule = self._reward.rule if self._has_reward else PAPERS_RULE
            self._augmenter = Augmenter(settings, self._splits, rule)
            state |= self._augmenter.state()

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
        self._seed("fine-tuning")
        if not self._augmenter:
            return FineTuning()
        record = self._augmenter.fine_tune(self._generators, self._checkpoint.folder)
        if self._critic is not self._trainer:
            self._seed("critic")
            with record.timing("critic"):
                for number in range(1, self._settings.dual.epochs + 1):
                    self._critic.train_epoch(self._seen, number)
        return record

    def _run_epoch(self, history: History) -> Epoch:
        number = len(history.epochs) + 1
        self._seed(f"epoch {number}")
        epoch, dual = Epoch(epoch=number), self._settings.dual

        draw = self._draw_samples(epoch)
        if history.epochs:
            require_no_collapse(history.epochs[0], epoch)
        generated = [post._replace(weight=dual.weight_of_samples) for post in draw.posts]

        # No reward needs unseen posts after the last epoch.
        is_last = number == dual.epochs
        originals = self._splits.originals if is_last else self._seen
        if dual.one_pass:
            originals = originals[number - 1 :: dual.epochs]
        with epoch.timing("train"):
            posts = self._choose_posts([*originals, *generated], number)
            losses = self._trainer.train_epoch(posts, number)
        epoch.loss, epoch.steps = fmean(losses), len(losses)
        self._trainer.record_data(self._splits.count_posts(number))

        if self._has_reward and self._reward.rule == PAPERS_RULE and not is_last:
            self._teach_generator(epoch, draw, originals)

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

    def _draw_samples(self, epoch: Epoch) -> Draw:
        """Sample, filter, and write the epoch's corpus."""
        draw, rule = Draw([], [], {}), self._reward.rule
        if not (augmenter := self._augmenter):
            return draw
        # A tagger can tell samples apart once it has learnt something, and before it learns them.
        is_taught = self._has_reward and rule != PAPERS_RULE and epoch.epoch > 1
        rounds = rule.steps if is_taught else 1
        for turn in range(rounds):
            with epoch.timing("sample"):
                new = augmenter.draw((augmenter.count + turn) // rounds, draw.kept)
            if is_taught:
                self._teach_generator(epoch, new, [*self._seen, *draw.posts])
            draw = draw.plus(new)
        if augmenter.judge and epoch.epoch > 1:
            with epoch.timing("finds"):
                epoch.finds = augmenter.judge.count_finds(self._trainer.tagger, draw.posts)
        epoch.kept, epoch.dropped = len(draw.kept), draw.dropped
        epoch.usable = len(draw.kept) / max(1, len(draw.drawn))
        epoch.distinct_bigrams = share_distinct_bigrams(draw.drawn)
        if not draw.kept:
            print(f"Epoch {epoch.epoch} has no usable samples: training on the originals alone.")
        make_git_ignored_folder(self._generated)
        path = self._generated / f"epoch-{epoch.epoch:02}.spacy"
        write_corpus(path, draw.posts, self.spans_key)
        return draw

    def _teach_generator(self, epoch: Epoch, draw: Draw, originals: list[Post]) -> None:
        """The log keeps the figures of an epoch's last round."""
        if not (self._augmenter and draw.kept):
            return
        with epoch.timing("reward"):
            rewards = self._reward(self._critic.tagger, originals, draw.posts, self._unseen)
        epoch.reward, epoch.reward_terms = fmean(rewards.per_sample), rewards.terms
        with epoch.timing("reinforce"):
            epoch.kl = self._augmenter.reinforce(draw, rewards)

    def _seed(self, stage: str) -> None:
        seed_stage(self._settings.training.seed, stage)
