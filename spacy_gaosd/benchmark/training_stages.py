"""Timing one epoch of the dual loop on a slice of the corpus."""

import contextlib
import io
from pathlib import Path

import transformers

from ..dual.loop import DualRun
from ..dual.settings import choose_profile, load_settings
from ..dual.splits import Splits, read_splits
from ..dual.tagger_training import TaggerTrainer
from ..runtime import default_device, quieten_transformers

_POSTS = 500


def time_training(config: Path, profile: str, corpus: Path, folder: Path) -> dict[str, float]:
    """The seconds that each stage takes, with as many samples as posts."""
    quieten_transformers()
    transformers.logging.disable_progress_bar()
    device = default_device()
    overrides = {
        "paths.train": str(corpus / "train.spacy"),
        "paths.dev": str(corpus / "dev.spacy"),
        # The last epoch has no reward, so the first of two is timed.
        "dual.epochs": 2,
        "dual.samples": None,
    }
    settings = load_settings(config, choose_profile(profile, device)[0], overrides)
    trainer = TaggerTrainer(settings)
    originals, dev, *_ = read_splits(settings, trainer.tagger.key)
    splits = Splits(originals[:_POSTS], dev[:_POSTS], [], {})
    run = DualRun(settings, trainer, splits, device, output=folder, generated=folder / "text")
    with contextlib.redirect_stdout(io.StringIO()):
        history = run.train()
    return history.fine_tuning.seconds | history.epochs[0].seconds
