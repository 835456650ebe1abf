"""Toxic span detection for spaCy. Entry points register the component: no import is needed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.privacy import turn_off_telemetry

if TYPE_CHECKING:
    from .formats.conversion import convert
    from .formats.span_groups import mask, to_json
    from .moderation.adapting.adaptation import adapt
    from .moderation.audit import audit
    from .moderation.calibration import calibrate
    from .moderation.scan import scan
    from .pipeline.loading import load
    from .training.augmenting.augmentation import augment

__version__ = "0.2.0"
__all__ = ["adapt", "audit", "augment", "calibrate", "convert", "load", "mask", "scan", "to_json"]

# Here, because every way into the package runs this file before it imports those libraries.
turn_off_telemetry()

# Imported on first use, so that loading a pipeline does not import the training libraries.
_MODULES = {
    "adapt": "moderation.adapting.adaptation",
    "audit": "moderation.audit",
    "augment": "training.augmenting.augmentation",
    "calibrate": "moderation.calibration",
    "convert": "formats.conversion",
    "load": "pipeline.loading",
    "mask": "formats.span_groups",
    "scan": "moderation.scan",
    "to_json": "formats.span_groups",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
