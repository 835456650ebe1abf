import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZipFile

import pytest
import srsly

from .helpers import gaosd

CONTENT = b"spans,text\n[],hello\n"


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    folder.mkdir()
    (folder / "posts.csv").write_bytes(CONTENT)
    return folder


@pytest.fixture
def server(source):
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=source))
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
