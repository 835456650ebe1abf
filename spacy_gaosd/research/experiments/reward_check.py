"""Whether a reward has signal: does the half of the samples it prefers beat a random half?"""

import random
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...core.posts import Post
from ...formats.span_groups import SPANS_KEY
from ...models.devices import seed_stage
from ...pipeline.thresholds import choose_decoding
from ...training.gaosd.augmenter import Augmenter
from ...training.gaosd.reinforce import make_reward
from ...training.settings import RunSettings
from ...training.splits import Splits, read_splits
from ...training.trainer import TaggerTrainer
from .plan import Folders, RewardCheck, Run
from .records import Record, pack_f1s, record_once, score_pipeline

FOLDER = "reward-check"
RANDOM = "random"


def check_rewards(check: RewardCheck, folders: Folders) -> None:
    """Run the check for each seed that has no saved result."""
    for seed in check.seeds:
        run = Run(f"{FOLDER}-seed{seed}", FOLDER, check, seed)
        path = folders.results / FOLDER / f"{run.name}.json"
        measure = partial(_compare_halves, check, run, folders)
        record_once(path, run.identity, folders.output / run.name, measure)


def _compare_halves(check: RewardCheck, run: Run, folders: Folders) -> Record:
    """Train on each reward's preferred half and on a random half. Score on dev, never on test."""
    settings = run.load_settings(folders)
    splits = read_splits(settings, SPANS_KEY)
    rewards = {
        name: make_reward(settings.dual.reward | changes) for name, changes in check.rewards.items()
    }
    augmenter = Augmenter(settings, splits)
    seed_stage(run.seed, "fine-tuning")
    augmenter.fine_tune(folders.generators)
    seed_stage(run.seed, "batch")
    earlier = augmenter.draw(augmenter.count // 2)
    samples = augmenter.draw(augmenter.count, earlier.kept).posts
    half = len(samples) // 2

    # As in the loop, the tagger that scores the samples has trained on earlier ones alone.
    learnt = [*splits.originals, *earlier.posts]
    critic = _train(settings, splits, learnt, settings.dual.epochs).tagger
    halves = {RANDOM: random.Random(run.seed).sample(samples, half)}
    for name, reward in rewards.items():
        values = reward(critic, splits.originals, samples).per_sample
        halves[name] = [samples[index] for index in np.argsort(values)[len(samples) - half :]]

    results = {}
    for name, chosen in halves.items():
        nlp = _train(settings, splits, [*splits.originals, *chosen], settings.dual.epochs).nlp
        choose_decoding(nlp, splits.dev)
        scores, f1s = score_pipeline(nlp, splits.dev)
        results[name] = {"dev_scores": scores, "f1_by_post": pack_f1s(f1s)}
        print(f"  {name}: dev F1 {100 * np.mean(f1s):.2f}", flush=True)
    return {"samples": len(samples), "halves": results}


def _train(
    settings: RunSettings, splits: Splits, posts: Sequence[Post], epochs: int
) -> TaggerTrainer:
    trainer = TaggerTrainer(settings)
    trainer.initialize(splits)
    for epoch in range(1, epochs + 1):
        trainer.train_epoch(posts, epoch)
    return trainer
