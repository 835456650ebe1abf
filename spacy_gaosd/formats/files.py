"""Reading text, and writes that a kill cannot leave half done."""

import codecs
import io
import json
import os
import secrets
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..core.errors import InputError

_DRAFT = ".partial"


@contextmanager
def reading_text(stream: BinaryIO, name: str, encoding: str) -> Iterator[Iterator[str]]:
    """Yield the lines, with their ends as they are stored and no byte-order mark."""
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        lines = io.TextIOWrapper(stream, "utf-8-sig" if is_utf8 else encoding, newline="")
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}.") from None

    def decoded() -> Iterator[str]:
        try:
            # Not `yield from`, which would close a stream that is the caller's.
            for line in lines:  # noqa: UP028
                yield line
        except UnicodeError:
            raise InputError(
                f"{name} is not {encoding} text. Give its encoding with --encoding, "
                "such as cp1252 or utf-16."
            ) from None

    try:
        yield decoded()
    finally:
        lines.detach()


def require_separate_outputs(paths: Sequence[Path], source: BinaryIO | None = None) -> None:
    """Compare with the open file, as it may be a link, or have come as standard input."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Each output needs a file of its own.")
    for path in paths:
        if source and path.exists() and os.path.samestat(path.stat(), os.fstat(source.fileno())):
            raise InputError(f"{path} is the input. Name another file for the output.")


@contextmanager
def replacing_file(target: Path) -> Iterator[Path]:
    """Yield a path to write to; it becomes `target` if the block succeeds."""
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder.")
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _name_draft(target)
    try:
        # From the start, so that what was private is never readable.
        draft.touch(stat.S_IMODE(target.stat().st_mode) | 0o200 if target.exists() else 0o666)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_pipeline(target: Path) -> Iterator[Path]:
    """Yield a path to save a pipeline at; it becomes `target` if the block succeeds."""
    require_replaceable_by_pipeline(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft, previous = _name_draft(target), target.with_name(f".{target.name}.previous")
    try:
        yield draft
        # A folder cannot be renamed over another, and deleting it in place is not atomic.
        if target.exists():
            shutil.rmtree(previous, ignore_errors=True)
            target.rename(previous)
        draft.rename(target)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _name_draft(target: Path) -> Path:
    """Its own for each writer, so that two at once leave one whole result."""
    return target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}{_DRAFT}")


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left. The caller must be the folder's only writer."""
    for draft in folder.glob(f".*{_DRAFT}"):
        (shutil.rmtree if draft.is_dir() else os.remove)(draft)


def require_replaceable_by_pipeline(target: Path, *, inputs: Sequence[object] = ()) -> None:
    for path in inputs:
        if isinstance(path, str | Path) and Path(path).resolve().is_relative_to(target.resolve()):
            raise InputError(f"Will not replace {target}, as the input {path} would be lost.")
    is_pipeline = (target / "config.cfg").is_file() and (target / "vocab").is_dir()
    if target.exists() and not is_pipeline and (target.is_file() or any(target.iterdir())):
        raise InputError(f"Will not replace {target}: it exists and is not a spaCy pipeline.")


def write_json(target: Path, content: object) -> None:
    with replacing_file(target) as draft:
        draft.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def make_git_ignored_folder(folder: Path) -> None:
    """Create a folder that git ignores in whichever repository it lands."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def list_visible_files(folder: Path) -> list[Path]:
    """All files below a folder, in order of name, but for hidden ones and Excel's lock files."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]


def save_pipeline(nlp: Any, target: Path) -> None:
    with replacing_pipeline(target) as draft:
        nlp.to_disk(draft)
