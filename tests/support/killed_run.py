"""Run `gaosd`, and die by SIGKILL at a chosen moment: killed_run.py MOMENT ARGUMENTS..."""

import os
import signal
import sys

import torch

from spacy_gaosd.cli import main
from spacy_gaosd.training import checkpoint, trainer

# The function, and the call to it after which the process dies.
MOMENTS = {
    "mid-epoch": (trainer.TaggerTrainer, "_backpropagate", 25),
    "saving-the-checkpoint": (torch, "save", 3),
    "saving-the-pipeline": (checkpoint.Language, "to_disk", 2),
}
owner, name, fatal_call = MOMENTS[sys.argv.pop(1)]
original, calls = getattr(owner, name), []


def dying(*args, **kwargs):
    calls.append(None)
    if len(calls) < fatal_call:
        return original(*args, **kwargs)
    if name == "save":
        args[1].write(b"half a checkpoint")
        args[1].flush()
    elif name == "to_disk":
        original(*args, exclude=["vocab", "toxic_spancat"])
    return os.kill(os.getpid(), signal.SIGKILL)


setattr(owner, name, dying)
main()
