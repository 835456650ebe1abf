"""Starting the workers."""

import ipaddress
import os
import sys
import tempfile
from functools import partial

import uvicorn
from fastapi import FastAPI

from ..backends.int8 import count_threads
from ..core.errors import InputError
from .app import create_app
from .settings import Settings

# uvicorn starts each worker afresh, from the name of a function.
_SETTINGS_VARIABLE = "GAOSD_WORKER_SETTINGS"


def serve(settings: Settings, *, host: str, port: int, workers: int) -> None:
    if not all(key.strip() for key in settings.keys):
        raise InputError("An API key cannot be empty.")
    # Here even with workers, so that a bad setting gets one message.
    app = create_app(settings)
    if not (settings.keys or _is_loopback(host)):
        warning = f"Warning: anyone who can reach {host!r} can use this server. Set GAOSD_API_KEY."
        print(warning, file=sys.stderr, flush=True)
    run = partial(
        uvicorn.run,
        host=host,
        port=port,
        # Perspective's clients put their key in the address.
        access_log=False,
        ws="none",
        # Longer than a load balancer's, which would otherwise reuse a connection as it closes.
        timeout_keep_alive=75,
        # Clients are told to close their connections, so that none is closed under a request.
        timeout_lame_duck=1,
    )
    if workers == 1:
        run(app)
        return
    del app
    with tempfile.TemporaryDirectory() as folder:
        os.environ[_SETTINGS_VARIABLE] = settings.model_dump_json()
        os.environ.setdefault("PROMETHEUS_MULTIPROC_DIR", folder)
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, count_threads() // workers)))
        # Loading a pipeline on a busy machine can keep a worker from answering for a while.
        run(
            f"{__name__}:start_worker", factory=True, workers=workers, timeout_worker_healthcheck=60
        )


def start_worker() -> FastAPI:
    return create_app(Settings.model_validate_json(os.environ[_SETTINGS_VARIABLE]))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
