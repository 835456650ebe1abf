"""Writes that a kill cannot leave half done."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError


@contextmanager
def replacing_file(target: Path) -> Iterator[Path]:
    """Yield a path to write to; it becomes `target` if the block succeeds."""
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.partial")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_pipeline(target: Path) -> Iterator[Path]:
    """Yield a path to save a pipeline at; it becomes `target` if the block succeeds."""
    require_replaceable_by_pipeline(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.partial")
    previous = target.with_name(f".{target.name}.previous")
    shutil.rmtree(draft, ignore_errors=True)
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


def require_replaceable_by_pipeline(target: Path) -> None:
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
