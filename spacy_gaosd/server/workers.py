"""Keeping several workers running for as long as their parent does."""

import multiprocessing
import signal
from typing import Any

from uvicorn import Config
from uvicorn.supervisors import Multiprocess


def run_workers(factory: str, workers: int, **options: Any) -> None:
    """Run workers as `uvicorn.run` does. `factory` names the function that makes the app."""
    config = Config(
        factory,
        factory=True,
        workers=workers,
        # Loading a pipeline on a busy machine can keep a worker from answering for a while.
        timeout_worker_healthcheck=60,
        callback_notify=_stop_if_orphaned,
        timeout_notify=1,
        **options,
    )
    _Supervisor(config, [config.bind_socket()]).run()


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        # While the parent holds a worker's end of their pipe, it cannot tell a worker that died
        # from one that is slow, and waits out the health check.
        for process in self.processes:
            process.child_conn.close()
        super().keep_subprocess_alive()


async def _stop_if_orphaned() -> None:
    if (parent := multiprocessing.parent_process()) and not parent.is_alive():
        signal.raise_signal(signal.SIGTERM)
