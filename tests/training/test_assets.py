import hashlib
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
import srsly
from urllib3.util import retry
from weasel.cli.run import project_run

from ..support.helpers import gaosd
from ..support.tiny_models import ROOT

CONTENT = b"spans,text\n[],hello\n"


class Handler(SimpleHTTPRequestHandler):
    """It first gives the server's `failures`: each a status with headers, or None to hang up."""

    def do_GET(self):
        self.server.asked.append(self.path)
        if not self.server.failures:
            super().do_GET()
        elif failure := self.server.failures.pop(0):
            self.send_response(failure[0])
            for header in failure[1:]:
                self.send_header(*header)
            self.end_headers()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that urllib3 would have slept."""
    waits = []
    monkeypatch.setattr(retry, "time", SimpleNamespace(sleep=waits.append, time=time.time))
    return waits


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    folder.mkdir()
    (folder / "posts.csv").write_bytes(CONTENT)
    return folder


@pytest.fixture
def server(source):
    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=source))
    server.asked, server.failures = [], []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def asset(tmp_path, server, monkeypatch):
    """The path of the one asset of a project in the working directory."""
    (tmp_path / "project.yml").write_text(
        "assets:\n"
        "  - dest: assets/posts.csv\n"
        f"    url: http://127.0.0.1:{server.server_port}/posts.csv\n"
        f"    checksum: {hashlib.md5(CONTENT).hexdigest()}\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GAOSD_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "assets" / "posts.csv"


def test_download_and_replace_a_corrupt_file(asset):
    assert "posts.csv is missing. Get it with" in gaosd("assets", "--check")
    assert gaosd("assets") is None
    asset.write_bytes(b"corrupt")
    assert "posts.csv has the wrong checksum. Get it with" in gaosd("assets", "--check")
    assert gaosd("assets") is None
    assert asset.read_bytes() == CONTENT


def test_the_data_folder_needs_no_server(asset, source, monkeypatch):
    monkeypatch.setenv("GAOSD_DATA", str(source.rename(source.with_name("not-served"))))
    assert gaosd("assets") is None
    assert asset.read_bytes() == CONTENT


@pytest.mark.parametrize("from_folder", [False, True])
@pytest.mark.parametrize("is_missing", [False, True])
def test_a_bad_source_names_the_file_and_every_way_out(
    asset, source, monkeypatch, from_folder, is_missing
):
    if from_folder:
        monkeypatch.setenv("GAOSD_DATA", str(source))
    (source / "posts.csv").write_bytes(b"corrupt")
    if is_missing:
        (source / "posts.csv").unlink()
    message = gaosd("assets")
    assert ("is corrupt" in message) != is_missing
    for part in [
        "Cannot get posts.csv",
        "http://127.0.0.1",
        "GAOSD_DATA",
        "spacy project run demo",
    ]:
        assert part in message
    assert not asset.exists()


def test_no_connection(asset, server):
    server.shutdown()
    server.server_close()
    assert "the download failed (ConnectionError)" in gaosd("assets")


def test_a_source_is_taken_out_of_a_zip_file(asset, source, server, tmp_path, capsys):
    row = {"credit": "Nobody", "licence": "CC0", "licence_checked": False, "says": "", "labels": {}}
    row |= {"path": "site.csv", "md5": hashlib.md5(CONTENT).hexdigest(), "member": "in/site.csv"}
    row |= {"url": f"http://127.0.0.1:{server.server_port}/all.zip"}
    (tmp_path / "configs").mkdir()
    srsly.write_yaml(tmp_path / "configs" / "sources.yml", {"site": row})
    (source / "all.zip").write_bytes(b"moved")
    assert gaosd("assets") is None
    assert "no ZIP file with in/site.csv" in capsys.readouterr().out
    with ZipFile(source / "all.zip", "w") as archive:
        archive.writestr("in/site.csv", CONTENT)
    assert gaosd("assets") is None
    assert asset.with_name("site.csv").read_bytes() == CONTENT


def list_optional(server, *names):
    row = {"credit": "Nobody", "licence": "CC0", "licence_checked": False, "says": ""}
    row["md5"] = hashlib.md5(CONTENT).hexdigest()
    address = f"http://127.0.0.1:{server.server_port}"
    row["files"] = [{"path": name, "url": f"{address}/{name}"} for name in names]
    Path("configs").mkdir()
    srsly.write_yaml("configs/sources.yml", {"site": row})


def test_a_failed_download_is_retried_after_the_wait_that_the_server_asks(asset, server, waits):
    server.failures = [(429, ("Retry-After", "17")), None, (429,), (503, ("Retry-After", "9999"))]
    assert gaosd("assets") is None
    assert asset.read_bytes() == CONTENT
    assert waits == [17, 2, 4, 300]


def test_a_file_that_has_gone_is_asked_for_once_and_holds_up_no_other(asset, source, server):
    list_optional(server, "gone.csv", "site.csv")
    (source / "site.csv").write_bytes(CONTENT)
    assert gaosd("assets") is None
    assert server.asked == ["/posts.csv", "/gone.csv", "/site.csv"]
    assert asset.with_name("site.csv").exists()


@pytest.mark.parametrize("cause", ["HTTP 429", "ConnectionError"])
def test_a_host_that_stays_busy_or_down_is_waited_for_once(asset, server, waits, capsys, cause):
    assert gaosd("assets") is None
    list_optional(server, "a.csv", "b.csv", "c.csv")
    server.failures = 100 * [(429,)]
    if cause == "ConnectionError":
        server.shutdown()
        server.server_close()
    assert gaosd("assets") is None
    assert capsys.readouterr().out.count(f"the download failed ({cause})") == 3
    assert waits == [2, 4, 8]


def test_a_rerun_gets_what_was_missing_and_the_next_steps_run_again(asset, source, server):
    """With the project's own get-assets, and stand-ins that have the next steps' deps on it."""
    real = {one["name"]: one for one in srsly.read_yaml(ROOT / "project.yml")["commands"]}
    steps = [real["get-assets"]]
    for name in ["convert", "prepare", "prepare-languages"]:
        deps = [path for path in real[name]["deps"] if path.startswith("assets")]
        script = [f"python -m zipfile -c {name}.zip assets"]
        steps.append({"name": name, "script": script, "deps": deps, "outputs": [f"{name}.zip"]})
    workflows = {"all": [step["name"] for step in steps]}
    project = srsly.read_yaml("project.yml") | {"commands": steps, "workflows": workflows}
    srsly.write_yaml("project.yml", project)
    list_optional(server, "site.csv")

    def run():
        project_run(Path.cwd(), "all")
        return [ZipFile(step["outputs"][0]).namelist()[1:] for step in steps[1:]]

    assert run() == 3 * [["assets/posts.csv"]]
    (source / "site.csv").write_bytes(CONTENT)
    assert run() == 3 * [["assets/posts.csv", "assets/site.csv"]]
    assert server.asked == ["/posts.csv", "/site.csv", "/site.csv"]
