"""Starting the workers."""

import ipaddress
import os
import sys
import tempfile
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from ..backends.cores import count_threads
from ..core.errors import InputError
from .app import create_app
from .connection import Connection
from .settings import Settings
from .workers import run_workers

# uvicorn starts each worker afresh, from the name of a function.
_SETTINGS_VARIABLE = "GAOSD_WORKER_SETTINGS"
_OPTIONS: dict[str, Any] = {
    # Perspective's clients put their key in the address.
    "access_log": False,
    "http": Connection,
    "ws": "none",
    # Longer than a load balancer's timeout, or it could reuse a connection as that closes.
    "timeout_keep_alive": 75,
    # Clients are told to close their connections, so that none is closed under a request.
    "timeout_lame_duck": 1,
}


def serve(settings: Settings, *, host: str, port: int, workers: int) -> None:
    """Run the server until it is stopped."""
    if not all(key.strip() for key in settings.keys):
        raise InputError("An API key cannot be empty.")
    # Build the app here even if workers will build their own, so a bad setting is reported once.
    app = create_app(settings)
    if not (settings.keys or _is_loopback(host)):
        warning = f"Warning: anyone who can reach {host!r} can use this server. Set GAOSD_API_KEY."
        print(warning, file=sys.stderr, flush=True)
    if workers == 1:
        uvicorn.run(app, host=host, port=port, **_OPTIONS)
        return
    del app
    with tempfile.TemporaryDirectory() as folder:
        os.environ[_SETTINGS_VARIABLE] = settings.model_dump_json()
        os.environ.setdefault("PROMETHEUS_MULTIPROC_DIR", folder)
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, count_threads() // workers)))
        run_workers(f"{__name__}:start_worker", workers, host=host, port=port, **_OPTIONS)


def start_worker() -> ASGIApp:
    """Build a worker's application from the settings that `serve` put in the environment."""
    return create_app(Settings.model_validate_json(os.environ[_SETTINGS_VARIABLE]))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
