"""Timing the machine's matrix products, and one epoch of the dual loop."""

import contextlib
import io
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

from ...formats.span_groups import SPANS_KEY
from ...models.devices import default_device, has_bfloat16
from ...training.profiles import load_settings
from ...training.run import TrainingRun
from ...training.splits import Splits, read_splits

_POSTS = 500
_SIZE = 1536


def time_training(config: Path, profile: str, corpus: Path, folder: Path) -> dict[str, float]:
    """Return the seconds that each stage of training takes, with as many samples as posts."""
    overrides = {
        "paths.train": str(corpus / "train.spacy"),
        "paths.dev": str(corpus / "dev.spacy"),
        # The last epoch has no reward, so the first of two is timed.
        "dual.epochs": 2,
        "dual.samples": None,
    }
    settings = load_settings(config, profile, overrides)
    originals, dev, *_ = read_splits(settings, SPANS_KEY)
    splits = Splits(originals[:_POSTS], dev[:_POSTS], [], {})
    run = TrainingRun(settings, folder, folder / "text", splits=splits)
    with contextlib.redirect_stdout(io.StringIO()):
        history = run.train()
    return history.fine_tuning.seconds | history.epochs[0].seconds


def describe_machine() -> dict[str, Any]:
    """Return torch's version and threads, and its GFLOP/s for each device and precision."""
    rates: dict[str, float] = {}
    for device in {"cpu", default_device().type}:
        for precision in ["float32", *(["bfloat16"] if has_bfloat16(device) else [])]:
            matrix = torch.randn(_SIZE, _SIZE, device=device, dtype=getattr(torch, precision))
            rates[f"{device} {precision}"] = _rate(partial(torch.mm, matrix, matrix.T))
    return {"threads": torch.get_num_threads(), "torch": torch.__version__, "gflops": rates}


def _rate(multiply: Callable[[], torch.Tensor]) -> float:
    # Reading a value waits for a GPU to finish.
    seconds = min(timeit.repeat(lambda: multiply()[0, 0].item(), number=1, repeat=10))
    return 2 * _SIZE**3 / seconds / 1e9
