"""Toxic span detection for spaCy. Entry points register the component: no import is needed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .data.converting import convert
    from .dual.adapting import adapt
    from .masking import mask
    from .moderation.auditing import audit
    from .moderation.calibrating import calibrate
    from .moderation.scanning import scan
    from .pipeline.tagging import load

__version__ = "0.1.0"
__all__ = ["adapt", "audit", "calibrate", "convert", "load", "mask", "scan"]

# Imported on first use, so that loading a pipeline does not import the training libraries.
_MODULES = {
    "adapt": "dual.adapting",
    "audit": "moderation.auditing",
    "calibrate": "moderation.calibrating",
    "convert": "data.converting",
    "load": "pipeline.tagging",
    "mask": "masking",
    "scan": "moderation.scanning",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
