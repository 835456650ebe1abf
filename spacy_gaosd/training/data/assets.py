"""Getting the files that project.yml and the table of sources list, and checking them.

`spacy project assets` exits with 0 after a failed download or a wrong checksum, and keeps a
corrupt file, so the workflow uses this instead.
"""

import hashlib
import os
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from weasel.util import load_project_config

from ...core.errors import InputError
from ...formats.outputs import replacing_file
from .downloads import Downloader, DownloadError
from .sources import list_sources

DATA_VARIABLE = "GAOSD_DATA"
SOURCES = Path("configs/sources.yml")


class Asset(NamedTuple):
    """A data file to fetch, with its address and checksum."""

    path: Path
    url: str
    md5: str
    is_extra: bool
    is_optional: bool = False
    # Its place in the folder that DATA_VARIABLE names, if not at the top.
    folder: Path = Path()
    # Its name inside the download, if that is a ZIP file.
    member: str = ""


def list_assets(project: Path, *, extra: bool) -> list[Asset]:
    """Return project.yml's extra assets, or else its other assets and the sources' files."""
    listed = [
        Asset(project / entry["dest"], entry["url"], entry["checksum"], extra)
        for entry in load_project_config(project)["assets"]
        if entry.get("extra", False) == extra
    ]
    table = project / SOURCES
    return listed + [
        Asset(
            project / "assets" / one.path,
            one.url,
            one.md5,
            False,
            True,
            one.path.parent,
            one.member,
        )
        for one in (list_sources(table) if table.exists() and not extra else [])
        if one.url or one.md5
    ]


def find_data_folder() -> Path | None:
    folder = os.environ.get(DATA_VARIABLE)
    return Path(folder).expanduser() if folder else None


def is_intact(asset: Asset) -> bool:
    return asset.path.is_file() and _md5(asset.path.read_bytes()) == asset.md5


def require_intact(asset: Asset) -> None:
    if not is_intact(asset):
        problem = "has the wrong checksum" if asset.path.exists() else "is missing"
        command = "gaosd assets --extra" if asset.is_extra else "spacy project run get-assets"
        raise InputError(f"{asset.path} {problem}. Get it with `{command}`.")


def fetch(asset: Asset, folder: Path | None, downloader: Downloader) -> None:
    """Copy the asset from `folder` or, without one, download it. A bad file replaces nothing."""
    folder = folder and folder / asset.folder
    content = _download(asset, downloader) if folder is None else _read_copy(asset, folder)
    if _md5(content) != asset.md5:
        source = asset.url if folder is None else folder / asset.path.name
        raise _unavailable(asset, f"{source} is corrupt (its MD5 should be {asset.md5})")
    with replacing_file(asset.path) as draft:
        draft.write_bytes(content)


def _download(asset: Asset, downloader: Downloader) -> bytes:
    if not asset.url:
        raise _unavailable(asset, "it has no address of its own")
    try:
        content = downloader.get(asset.url)
    except DownloadError as cause:
        raise _unavailable(asset, f"the download failed ({cause})") from None
    if not asset.member:
        return content
    try:
        return ZipFile(BytesIO(content)).read(asset.member)
    except (BadZipFile, KeyError):
        raise _unavailable(asset, f"the download is no ZIP file with {asset.member}") from None


def _read_copy(asset: Asset, folder: Path) -> bytes:
    copy = folder / asset.path.name
    if not copy.is_file():
        raise _unavailable(asset, f"it is not in {folder}, which {DATA_VARIABLE} names")
    return copy.read_bytes()


def _unavailable(asset: Asset, cause: str) -> InputError:
    return InputError(
        f"Cannot get {asset.path.name}: {cause}.\n"
        f"Either run with {DATA_VARIABLE} unset on a machine that reaches {asset.url}\n"
        f"or set {DATA_VARIABLE} to a folder that holds a good copy of the file.\n"
        "To try the project with no data, run `spacy project run demo`."
    )


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()
