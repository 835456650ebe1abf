"""The number of threads in a container."""

import os

import pytest

from spacy_gaosd.backends import cores


def version_one(quota):
    return {"cpu/cpu.cfs_quota_us": quota, "cpu/cpu.cfs_period_us": 100_000}


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({"cpu.max": "200000 100000"}, 2),
        ({"cpu.max": "25000 50000"}, 1),
        ({"cpu.max": "9900000 100000"}, 64),
        ({"cpu.max": "max 100000"}, 64),
        (version_one(250_000), 3),
        (version_one(-1), 64),
        ({}, 64),
    ],
)
def test_threads_follow_the_quota_unless_they_are_set(files, threads, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(cores, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert cores.count_threads() == threads
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert cores.count_threads() == 5
