"""The server under load from wrk, on loopback, beside `scan` and a plain wrapper of Detoxify."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from ...backends.cores import count_threads
from ...core.errors import InputError
from ...moderation.scan import scan
from ...pipeline.loading import load_for_scoring

_HOST, _PATH = "127.0.0.1", "/v1/analyze"
_CLIENTS, _CLIENTS_TO_OVERLOAD = 32, 128
# Requests of this many comments count as small, so they fill the queue for small requests.
_TEXTS_TO_OVERLOAD = 8
_MOST_SECONDS = 1800


class Plan(NamedTuple):
    python: str
    model: str
    detoxify: str
    seconds: int
    requests: int


class _Server(NamedTuple):
    process: subprocess.Popen
    port: int


def measure_serving(plan: Plan, texts: Sequence[str]) -> dict[str, Any]:
    """Load-test our server with one worker and with one for each core, and then Detoxify's."""
    if not shutil.which("wrk"):
        raise InputError("This needs the load tool wrk on the PATH.")
    cores = count_threads()
    with tempfile.TemporaryDirectory() as name:
        rows, bodies = Path(name, "rows.jsonl"), Path(name, "bodies.jsonl")
        rows.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        bodies.write_text("".join(json.dumps({"texts": [text]}) + "\n" for text in texts))
        report: dict[str, Any] = {"cores": cores, "scan_per_second": _time_scan(plan.model, rows)}

        def load(server: _Server) -> dict[str, Any]:
            crowd = _run_wrk(server, bodies, _CLIENTS, plan.seconds)
            # This waits until the server has finished the crowd's last requests.
            _post(HTTPConnection(_HOST, server.port), texts[:1])
            return {"crowd": crowd, "alone": _run_wrk(server, bodies, 1, plan.seconds)}

        with _running(_ours(plan, 1)) as server:
            report["one_worker"] = own = load(server)
            own["megabytes"] = _watch_memory(server, bodies, plan, own)
        with _running(_ours(plan, cores)) as server:
            report["worker_for_each_core"] = load(server)
            report["overload_and_sigterm"] = _overload_and_stop(server, texts)
        wrapper = [sys.executable, "-m", f"{__package__}.plain_server", plan.detoxify, _HOST]
        with _running(lambda port: [*wrapper, port]) as server:
            report["detoxify"] = load(server)
    return report


def _ours(plan: Plan, workers: int) -> Callable[[str], list[str]]:
    options = ["--model", plan.model, "--workers", str(workers), "--host", _HOST]
    return lambda port: [plan.python, "-m", "spacy_gaosd", "serve", *options, "--port", port]


def _time_scan(model: str, rows: Path) -> float:
    nlp = load_for_scoring(model)
    start = time.perf_counter()
    summary = scan(rows, model=nlp, output=rows.with_stem("scored"))
    return summary.rows / (time.perf_counter() - start)


@contextmanager
def _running(command: Callable[[str], list[str]]) -> Iterator[_Server]:
    with socket.create_server((_HOST, 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(command(str(port))) as process:
        try:
            while True:
                if process.poll() is not None:
                    raise InputError("A server did not start. Its message is above.")
                try:
                    _post(HTTPConnection(_HOST, port), ["Hello."])
                    break
                except ConnectionError:
                    time.sleep(0.2)
            # Wait for all the workers, or the first to start would take every connection.
            time.sleep(3)
            yield _Server(process, port)
        finally:
            process.terminate()


def _run_wrk(server: _Server, bodies: Path, clients: int, seconds: int) -> dict[str, float]:
    script, address = Path(__file__).with_name("load.lua"), f"http://{_HOST}:{server.port}{_PATH}"
    options = ["-t1", f"-c{clients}", f"-d{seconds}s", "--timeout=60s", f"--script={script}"]
    done = subprocess.run(
        ["wrk", *options, address, "--", bodies], capture_output=True, text=True, check=True
    )
    figures = json.loads(done.stdout.splitlines()[-1])
    return figures | {"per_second": (figures["requests"] - figures["errors"]) / figures["seconds"]}


def _watch_memory(server: _Server, bodies: Path, plan: Plan, runs: dict) -> dict[int, int]:
    """Keep the server under load, and return its memory in MB by the number of requests so far."""
    done, sizes = sum(run["requests"] for run in runs.values()), {}
    for _ in range(_MOST_SECONDS // plan.seconds):
        sizes[done] = round(psutil.Process(server.process.pid).memory_info().rss / 1e6)
        if done >= plan.requests:
            break
        done += _run_wrk(server, bodies, _CLIENTS, plan.seconds)["requests"]
    return sizes


def _overload_and_stop(server: _Server, texts: Sequence[str]) -> Counter[str]:
    """Overload the server, send it SIGTERM, and count how the requests ended."""
    # Unlike wrk, these clients read their replies, and wait after a refusal.

    def keep_asking(client: int) -> Counter[str]:
        outcomes: Counter[str] = Counter()
        connection, own = HTTPConnection(_HOST, server.port), cycle(texts[client:] or texts)
        while time.monotonic() < deadline:
            asked = [f"{next(own)[:400]} {client}" for _ in range(_TEXTS_TO_OVERLOAD)]
            try:
                status, reply = _post(connection, asked)
            except ConnectionRefusedError:
                break
            except (OSError, HTTPException):
                outcomes["lost"] += 1
                break
            if status == 200:
                is_own = [result["text"] for result in reply["results"]] == asked
                outcomes["answered" if is_own else "mixed_up"] += 1
            else:
                outcomes["refused" if status in (429, 503) else "lost"] += 1
                time.sleep(1)
            if connection.sock is None:
                # The server has said that it is going, so a load balancer would ask another.
                break
        return outcomes

    deadline = time.monotonic() + 60
    with ThreadPoolExecutor(clients := _CLIENTS_TO_OVERLOAD * count_threads()) as pool:
        counts = pool.map(keep_asking, range(clients))
        time.sleep(8)
        server.process.terminate()
        total = Counter(dict.fromkeys(["answered", "refused", "lost", "mixed_up"], 0))
        for own in counts:
            total.update(own)
    return total


def _post(connection: HTTPConnection, texts: Sequence[str]) -> tuple[int, Any]:
    headers = {"Content-Type": "application/json"}
    connection.request("POST", _PATH, json.dumps({"texts": texts}).encode(), headers)
    reply = connection.getresponse()
    return reply.status, json.load(reply)
