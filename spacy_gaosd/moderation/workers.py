"""Scoring in several processes. Only texts and their results travel between them."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from ..core.errors import InputError
from ..core.results import Result
from .routing import Router

# A fork has the pipeline already, so it starts at once, shares the weights, and does not run the
# user's script again. Windows cannot fork, and on macOS it is not safe.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# Batches started for each worker: the one it has, and spares so it need not wait for a slow one.
_BATCHES_AHEAD = 3


class Scorer(NamedTuple):
    """A way to score batches, in this process or in workers."""

    # Takes a batch, and returns a function that waits for its results.
    start: Callable[[Sequence[Result]], Callable[[], list[Result]]]
    ahead: int = 0  # How many batches to start before waiting for the oldest.


def in_this_process(router: Router) -> Scorer:
    """Return a scorer that does the work when its results are asked for."""
    return Scorer(lambda batch: lambda: router.score(batch))


@contextmanager
def scoring(router: Router, workers: int) -> Iterator[Scorer]:
    """Yield a scorer that shares batches among `workers` processes, each with a copy of `router`.

    Each has a pipe of its own, which closes if either side dies. The standard library's pools
    share one, and can wait for ever on a worker that was killed while it wrote.
    """
    if workers == 1:
        yield in_this_process(router)
        return
    context: Any = multiprocessing.get_context(_START_METHOD)
    started: list[tuple[Any, Any]] = []
    free: SimpleQueue[tuple[Any, Any]] = SimpleQueue()

    def ask(batch: Sequence[Result]) -> list[Result]:
        process, pipe = worker = free.get()
        try:
            pipe.send(batch)
            answer = pipe.recv()
        except (EOFError, OSError):
            process.join()
            raise InputError(
                f"A worker died (exit code {process.exitcode}), so nothing was written. "
                "If the machine ran out of memory, give fewer --workers."
            ) from None
        finally:
            free.put(worker)
        if isinstance(answer, Exception):
            raise answer
        return answer

    # Its threads start with the first batch, which is after the last fork.
    threads = ThreadPoolExecutor(workers)
    try:
        for _ in range(workers):
            ours, theirs = context.Pipe()
            inherited = [ours, *(pipe for _, pipe in started)] if _START_METHOD == "fork" else []
            process = context.Process(target=_work, args=(router, theirs, inherited), daemon=True)
            process.start()
            theirs.close()
            started.append((process, ours))
            free.put(started[-1])
        yield Scorer(lambda batch: threads.submit(ask, batch).result, _BATCHES_AHEAD * workers)
    finally:
        for process, _ in started:
            process.kill()
        threads.shutdown(cancel_futures=True)
        for process, pipe in started:
            process.join()
            pipe.close()


def _work(router: Router, pipe: Any, inherited: Sequence[Any]) -> None:
    # While these are open here, the parent's death would not close the pipes.
    for other in inherited:
        other.close()
    # Ctrl+C reaches every process, and the parent does the stopping.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The collector would otherwise touch, and so copy, all the memory that a fork shares.
    gc.freeze()
    _use_one_thread()
    with suppress(EOFError, OSError):
        while True:
            batch = pipe.recv()
            try:
                answer: object = router.score(batch)
            except Exception as error:
                answer = error
            pipe.send(answer)


def _use_one_thread() -> None:
    os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    threadpool_limits(1)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
