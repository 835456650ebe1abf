"""Nothing leaves the machine.

Each command runs in a network namespace that has only loopback, so that any connection out is
refused. strace records the attempts, those of native code too.
"""

import os
import re
import shutil
import subprocess
import sys
from unittest.mock import Mock

import pytest
from huggingface_hub import constants

from spacy_gaosd.core.privacy import turn_off_telemetry
from spacy_gaosd.pipeline.loading import SHIPPED

from ..support.assets import demo_posts, write_csv
from ..support.tiny_models import DEMO, ROOT

UNSHARE = ["unshare", "--map-root-user", "--net"]
ISOLATE = [*UNSHARE, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
TRACE = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
VARIABLES = [
    "ORT_DISABLE_TELEMETRY",
    "HF_HUB_DISABLE_TELEMETRY",
    "USE_HUB_KERNELS",
    "DISABLE_SAFETENSORS_CONVERSION",
    "RAY_USAGE_STATS_ENABLED",
]
SERVE = """
from tests.support.serving import serving
with serving("--workers", 2) as server:
    assert server.analyze("You idiot.")[0]["flagged"]
    print(server.port)
"""
SCAN_ON_RAY = """
import sys, pytest, spacy, spacy_gaosd
from pathlib import Path
from spacy_gaosd.core.errors import InputError
nlp, alone, shared = spacy.load(sys.argv[1]), Path("1.csv"), Path("2.csv")
summary = spacy_gaosd.scan("in", model=nlp, output=alone)
assert (summary.rows, summary.with_spans) == (2102, 1)
assert spacy_gaosd.scan("in", model=nlp, output=shared, ray=True) == summary
assert shared.read_bytes() == alone.read_bytes()
Path("in/a.csv").write_bytes(b"text\\ncaf\\xe9\\n")
with pytest.raises(InputError, match="a.csv is not utf-8"):
    spacy_gaosd.scan("in", model=nlp, output=shared, ray=True)
assert shared.read_bytes() == alone.read_bytes()
"""
# The libraries come first here, and each is asked what it will do.
ASK_THE_LIBRARIES = """
from huggingface_hub.utils import build_hf_headers
from ray._common.usage.usage_lib import usage_stats_enabled
from transformers.integrations.hub_kernels import _kernels_enabled
from transformers.utils.hub import http_user_agent
from transformers.utils.import_utils import is_env_variable_true
import spacy_gaosd
assert http_user_agent().endswith("telemetry/off")
assert "torch" not in build_hf_headers()["user-agent"]
assert not usage_stats_enabled()
assert not _kernels_enabled()
assert is_env_variable_true("DISABLE_SAFETENSORS_CONVERSION")
"""


@pytest.fixture
def run(tmp_path):
    """Runs Python, and returns what it printed, whom it called and the files that its home got."""
    if not all(map(shutil.which, ["unshare", "ip", "strace"])):
        pytest.skip("Needs unshare, ip and strace")
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("This system allows no network namespace")

    def run(*arguments):
        home, trace = tmp_path / "home", tmp_path / "trace"
        home.mkdir()
        # No other variable, as one that turns telemetry off here would hide the product's default.
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "OMP_NUM_THREADS": "1"}
        result = subprocess.run(
            [*ISOLATE, *TRACE, "-o", trace, sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=environment | {"PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        calls = re.findall(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"', trace.read_text())
        files = [path.name for path in home.rglob("*") if path.is_file()]
        # To draw calibrate's plot, matplotlib lists the fonts.
        files = [name for name in files if not name.startswith("fontlist-")]
        return result.stdout, {f"{host}:{port}" for port, host in calls}, files

    return run


@pytest.mark.parametrize("module", ["spacy_gaosd", "spacy"])
def test_scoring_in_python_sends_nothing(run, module):
    name = str(SHIPPED["accurate"]) if module == "spacy" else "accurate"
    script = (
        f"import {module}; doc = {module}.load({name!r})('You idiot.'); print(doc.spans['toxic'])"
    )
    assert run("-c", script) == ("[idiot]\n", set(), [])


@pytest.mark.parametrize("name", ["scan", "calibrate", "audit", "adapt", "convert"])
def test_a_moderators_command_sends_nothing(run, tmp_path, name):
    rows = [(post.text, int(bool(post.ranges))) for post in demo_posts("train")]
    write_csv(tmp_path / "decided.csv", [("text", "label"), *rows])
    arguments = {
        "scan": ["decided.csv", "--html", "queue.html", "--masked", "masked.csv"],
        "calibrate": ["decided.csv", "--max-fpr", 0.2],
        "audit": ["--term", "Welsh", "--word", "idiot"],
        "adapt": ["decided.csv"],
        "convert": [DEMO / "dev.csv", "dev.spacy"],
    }
    assert run("-m", "spacy_gaosd", name, *arguments[name])[1:] == (set(), [])


def test_the_server_and_its_workers_send_nothing(run):
    printed, calls, files = run("-c", SERVE)
    # The test's own client, which shows that calls are recorded.
    assert (calls, files) == ({f"127.0.0.1:{printed.strip()}"}, [])


def test_ray_gives_the_same_results_and_errors_and_sends_nothing(run, saved_pipeline, tmp_path):
    pytest.importorskip("ray")
    (tmp_path / "in").mkdir()
    write_csv(tmp_path / "in/a.csv", [["text"], ["you idiot"], ["what a day"]])
    (tmp_path / "in/b.txt").write_text("what a day\n" * 2100)
    _, calls, files = run("-c", SCAN_ON_RAY, saved_pipeline)
    hosts = {call.rpartition(":")[0].removeprefix("::ffff:") for call in calls}
    assert (hosts - {"::1"}, files) == ({"127.0.0.1"}, [])


def test_training_sends_nothing(run, train_command, tmp_path):
    command = train_command(tmp_path, "--dual.epochs", 2, "--generator.epochs", 1)
    assert run("-m", "spacy_gaosd", *command)[1:] == (set(), [])


def test_quantizing_sends_nothing(run, saved_pipeline):
    assert run("-m", "spacy_gaosd", "quantize", saved_pipeline, "int8")[1:] == (set(), [])


def test_the_libraries_are_quiet_even_if_they_were_imported_first(run):
    assert run("-c", ASK_THE_LIBRARIES)[1:] == (set(), [])


@pytest.fixture
def imported_runtime(monkeypatch):
    """A stand-in, because the real one would report its import before anything could stop it."""
    monkeypatch.setitem(sys.modules, "onnxruntime", runtime := Mock(["disable_telemetry_events"]))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(os, "environ", {})
    return runtime


def test_a_runtime_that_was_imported_first_is_told_to_stop(imported_runtime):
    turn_off_telemetry()
    imported_runtime.disable_telemetry_events.assert_called_once_with()


def test_the_users_own_setting_wins(imported_runtime):
    os.environ.update(own := dict.fromkeys(VARIABLES, "their own"))
    turn_off_telemetry()
    assert own.items() <= os.environ.items()
    imported_runtime.disable_telemetry_events.assert_not_called()
    assert not constants.HF_HUB_DISABLE_TELEMETRY
