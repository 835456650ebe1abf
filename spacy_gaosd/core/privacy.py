"""Turning off what our libraries would send or fetch without being asked."""

import os
import sys

_QUIET = {
    # Otherwise ONNX Runtime keeps a device id in the home folder, and uploads events.
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Otherwise transformers fetches native code from the Hub when a model trains on a GPU.
    "USE_HUB_KERNELS": "NO",
    # Otherwise transformers asks a service to convert any model that has no safetensors file.
    "DISABLE_SAFETENSORS_CONVERSION": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
}


def turn_off_telemetry() -> None:
    """Set each opt-out variable that the user has not set. Child processes inherit them."""
    unset = {name: value for name, value in _QUIET.items() if name not in os.environ}
    os.environ.update(unset)
    # These two read their variable on import, which may have happened already.
    if "ORT_DISABLE_TELEMETRY" in unset and (runtime := sys.modules.get("onnxruntime")):
        runtime.disable_telemetry_events()
    if "HF_HUB_DISABLE_TELEMETRY" in unset and (
        hub := sys.modules.get("huggingface_hub.constants")
    ):
        vars(hub)["HF_HUB_DISABLE_TELEMETRY"] = True
