"""The device, its precision, and seeds."""

import zlib
from functools import cache

import torch
from thinc.api import fix_random_seed


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@cache
def has_bfloat16(device_type: str) -> bool:
    """Return whether the hardware has native bfloat16. Emulated, it is slower than float32."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device_type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)


def autocast(device: torch.device, *, enabled: bool) -> torch.autocast:
    """Use bfloat16 if it is native. It has float32's range, so no loss scaling is needed."""
    enabled = enabled and has_bfloat16(device.type)
    return torch.autocast(device.type if enabled else "cpu", torch.bfloat16, enabled=enabled)


def attention_for_training(device: torch.device, *, mixed_precision: bool) -> str | None:
    """Ask for eager attention where SDPA's backward pass is slow: in bfloat16 on a CPU."""
    return "eager" if mixed_precision and device.type == "cpu" and has_bfloat16("cpu") else None


def seed_stage(seed: int, stage: str) -> None:
    """Seed a training stage by its name, so that a resumed run matches an uninterrupted one."""
    fix_random_seed(zlib.crc32(f"{seed} {stage}".encode()))
