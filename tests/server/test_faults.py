"""A full disk, killed processes and clients that stall."""

import json
import select
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress

import psutil
import pytest

from spacy_gaosd.server.feedback import FeedbackFile

from ..support.serving import LOOPBACK, SUGGEST, serving

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's limits and locks.")


def eventually(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@linux_only
def test_feedback_on_a_full_disk_is_an_error_and_leaves_whole_rows(tmp_path):
    def suggest(text):
        scores = {"TOXICITY": {"summaryScore": {"value": 0}}}
        return server.post(SUGGEST, {"comment": {"text": text}, "attributeScores": scores})[0]

    path = tmp_path / "feedback.jsonl"
    with serving("--model", "fast", "--feedback", path) as server:
        # As on a full disk, a write takes what fits.
        psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, (15_000, 15_000))
        assert list(map(suggest, ["a" * 10_000, "b" * 10_000, "c"])) == [200, 503, 200]
    assert [json.loads(line)["text"][0] for line in path.read_text().splitlines()] == ["a", "c"]


@linux_only
def test_feedback_waits_for_another_worker_and_starts_a_line_of_its_own(tmp_path):
    import fcntl

    feedback = FeedbackFile(path := tmp_path / "feedback.jsonl")
    with ThreadPoolExecutor(1) as pool, path.open("a") as other:
        fcntl.flock(other, fcntl.LOCK_EX)
        assert not wait([pool.submit(feedback.add, {"text": "b"})], 0.5).done
        other.write('{"text": "a"}')
    assert path.read_text() == '{"text": "a"}\n{"text": "b"}\n'


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@linux_only
def test_a_killed_worker_is_replaced_and_none_outlives_its_parent(tmp_path):
    def list_workers():
        children = psutil.Process(server.process.pid).children()
        return {one for one in children if is_running(one) and "spawn_main" in str(one.cmdline())}

    def wait_for_starts(count):
        eventually(lambda: server.output().count("startup complete") == count, 120)

    with serving("--model", "fast", "--workers", 2, TMPDIR=str(tmp_path)) as server:
        wait_for_starts(2)
        busy, other = list_workers()
        # It dies with a health check unanswered, which would take a minute to time out.
        busy.suspend()
        time.sleep(2)
        busy.kill()
        eventually(lambda: list_workers() - {busy, other}, 30)
        wait_for_starts(3)
        assert server.analyze("You idiot.")[0]["flagged"]

        workers = list_workers()
        server.process.kill()
        try:
            eventually(lambda: not any(map(is_running, workers)), 30)
        finally:
            for worker in filter(is_running, workers):
                worker.kill()


def test_a_client_that_stalls_is_closed_and_one_between_requests_is_not():
    def connect(data):
        client = stack.enter_context(socket.create_connection((LOOPBACK, server.port), 40))
        client.sendall(data)
        return client

    def ask(connection):
        connection.request("GET", "/health")
        assert json.load(connection.getresponse())["status"] == "ok"
        return connection

    half = b"GET /health HTTP/1.1\r\nHost: "
    with serving("--model", "fast") as server, ExitStack() as stack:
        idle, *used = [ask(server.connect()) for _ in range(3)]
        used[0].send(half)
        used[1].send(b"\r\n")
        silent, stalled, slow = connect(b""), connect(half), connect(half)
        with suppress(ConnectionError):
            eventually(lambda: slow.send(b"a") and select.select([slow], [], [], 0)[0], 40)
        for client in [silent, stalled, *(connection.sock for connection in used)]:
            client.settimeout(40)
            assert client.recv(1) == b""
        ask(idle)
