"""Take a paper run from sampling to a package on the stand-in GPU: FOLDER TRAIN_ARGUMENTS..."""

import sys
from pathlib import Path
from unittest.mock import patch

import pytest
import torch

from spacy_gaosd.models import devices

from . import stand_in_gpu

# Before the modules that import it by name.
devices.default_device = lambda: stand_in_gpu.DEVICE

from spacy_gaosd.training import resuming  # noqa: E402
from spacy_gaosd.training.trainer import TaggerTrainer  # noqa: E402

from .helpers import gaosd, run_spacy  # noqa: E402


def on_device(operator, command, *arguments):
    stand_in_gpu.used.clear()
    said = command(*arguments)
    assert operator in stand_in_gpu.used, f"{arguments[0]} did not use the device: {said}"
    return said


def main(folder, *train):
    own = torch.ones(2, device=stand_in_gpu.DEVICE)
    with pytest.raises(RuntimeError, match="two devices"):
        own + torch.ones(2)
    with pytest.raises(TypeError):
        own.numpy()

    steps, take_step = [], TaggerTrainer._backpropagate

    def stop_in_second_epoch(self, posts):
        steps.append(bool(self.nlp.meta.get("training_data")))
        if sum(steps) == 2:
            raise InterruptedError("stopped")
        return take_step(self, posts)

    with (
        patch.object(TaggerTrainer, "_backpropagate", stop_in_second_epoch),
        patch.object(resuming, "_SECONDS_BETWEEN_SAVES", 0),
    ):
        assert "stopped" in on_device("searchsorted.Tensor", gaosd, *train)
    assert on_device("_fused_adamw_.default", gaosd, *train) is None

    trained, best, dev = folder / "training/model-trained", folder / "best", train[-1]
    assert on_device("gelu.default", gaosd, "threshold", trained, dev, best) is None
    code = Path(devices.__file__).with_name("use_gpu.py")
    on_device("gelu.default", run_spacy, "evaluate", best, dev, "--code", code)
    assert gaosd("quantize", best, folder / "int8") is None
    run_spacy("package", best, folder, "--name", "own", "--version", "1.0.0", "--build", "none")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
