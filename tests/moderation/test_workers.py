import multiprocessing
import os
import signal
import subprocess
import sys

import psutil
import pytest
from threadpoolctl import threadpool_info

from spacy_gaosd.backends.cores import count_threads
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.results import Result
from spacy_gaosd.moderation import workers
from spacy_gaosd.moderation.routing import Router
from spacy_gaosd.moderation.scored_rows import score_batches

from ..support.scanning import as_lines, fast, save, scan

forks = pytest.mark.skipif(sys.platform != "linux", reason="Only a fork inherits a test's patch.")
ROWS = [
    {"id": n, "text": f"Bus {n}, you idiot." if n % 3 else "", "replies": [{"text": f"Stop {n}."}]}
    for n in range(200)
]


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(fast(), "batch_size", 7)
    (tmp_path / "in").mkdir()
    save(tmp_path / "in/b.csv", "text\nyou moron\n")
    return save(tmp_path / "in/a.jsonl", as_lines(ROWS))


@pytest.mark.parametrize("is_folder", [False, True])
def test_workers_write_the_same_bytes(source, tmp_path, is_folder):
    def run(count):
        names = {"output": "o.jsonl.gz", "masked": "m.parquet", "html": "page.html"}
        paths = {option: tmp_path / f"{count}{name}" for option, name in names.items()}
        summary = scan(source.parent if is_folder else source, workers=count, **paths)
        return summary, [path.read_bytes() for path in paths.values()]

    alone = run(1)
    assert (alone[0].rows, alone[0].flagged) == (400 + is_folder, 133 + is_folder)
    assert run(3) == alone
    assert multiprocessing.active_children() == []


def test_only_a_few_batches_are_read_ahead():
    events = []
    scorer = workers.Scorer(
        lambda _: events.append("start") or (lambda: events.append("wait") or []), 2
    )
    list(score_batches(scorer, [[]] * 4))
    assert events == ["start"] * 3 + ["wait", "start"] + ["wait"] * 3


@forks
def test_each_worker_is_a_process_with_one_thread(monkeypatch):
    def report(self, batch):
        return os.getpid(), {count_threads(), *(one["num_threads"] for one in threadpool_info())}

    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setattr(Router, "score", report)
    with workers.scoring(Router(fast()), 2) as scorer:
        reports = dict(scorer.start([Result("a")])() for _ in range(2))
    assert list(reports.values()) == [{1}, {1}]
    assert os.getpid() not in reports and count_threads() == 4


@forks
@pytest.mark.parametrize(
    ("fail", "message"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), r"A worker died \(exit code -9\)"),
        (lambda: int("its own error"), "its own error"),
    ],
)
def test_a_failed_worker_stops_the_scan_and_leaves_nothing(source, monkeypatch, fail, message):
    score = Router.score

    def score_or_fail(self, batch):
        return fail() if any(one.text == "Stop 99." for one in batch) else score(self, batch)

    monkeypatch.setattr(Router, "score", score_or_fail)
    with pytest.raises(ValueError, match=message):
        scan(source, workers=2, output=source.parent / "out.csv")
    assert sorted(path.name for path in source.parent.iterdir()) == ["a.jsonl", "b.csv"]
    assert multiprocessing.active_children() == []


@forks
def test_a_script_needs_no_guard_and_its_workers_end_when_it_is_killed(tmp_path):
    script = "import spacy_gaosd; spacy_gaosd.scan('-', model='fast', workers=2)"
    command = [sys.executable, "-u", save(tmp_path / "script.py", script)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), b"you idiot\n")
        assert process.stdout.readline().endswith(b"you [idiot]\n")
        assert len(psutil.Process(process.pid).children()) == 2
        process.kill()
        # The workers hold its output open, so this returns only once they have ended.
        assert process.communicate(timeout=60)[0] == b""


def test_workers_that_start_afresh_score_the_same(monkeypatch):
    monkeypatch.setattr(workers, "_START_METHOD", "spawn")
    router, batch = Router.load("fast", "none", False), [Result("you idiot")]
    with workers.scoring(router, 2) as scorer:
        assert scorer.start(batch)() == router.score(batch)


def test_bad_numbers_of_workers(source):
    with pytest.raises(InputError, match="--workers must be at least 1"):
        scan(source, workers=0)
    with pytest.raises(InputError, match="not both"):
        scan(source.parent, workers=2, ray=True)
