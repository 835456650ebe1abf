"""Writing files and pipelines so that a killed process leaves nothing half written."""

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
from .drafts import SUFFIX, drafting

# The plot that `calibrate` saves in a pipeline's folder. It is dropped when that is replaced.
PLOT = "calibration.png"


def require_separate_outputs(paths: Sequence[Path], source: BinaryIO | None = None) -> None:
    """Refuse outputs that are the same file as each other, or as the input.

    `source` is the open file, since the input may be a link or have come as standard input.
    """
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Each output needs a file of its own.")
    for path in paths:
        if source and path.exists():
            require_not_input(path, os.fstat(source.fileno()))


def require_not_input(output: Path, source: os.stat_result) -> None:
    if output.exists() and os.path.samestat(output.stat(), source):
        raise InputError(f"{output} is the input. Name another file for the output.")


@contextmanager
def replacing_file(target: Path) -> Iterator[Path]:
    """Yield a path to write to; it becomes `target` if the block succeeds."""
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder.")
    target = target.resolve()
    with drafting(target) as draft:
        # Set the permissions before writing, so that a private file's draft is private too.
        draft.touch(stat.S_IMODE(target.stat().st_mode) | 0o200 if target.exists() else 0o666)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def replacing_pipeline(target: Path) -> Iterator[Path]:
    """Yield a path to save a pipeline at; it becomes `target` if the block succeeds.

    Whatever else `target` holds may be the user's, and is kept.
    """
    require_replaceable_by_pipeline(target)
    target = target.resolve()
    with drafting(target) as draft:
        yield draft
        # A folder cannot be renamed over another, and deleting it in place is not atomic.
        previous = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.previous")
        if target.exists():
            _add_other_files(target, draft)
            target.rename(previous)
        draft.rename(target)
        shutil.rmtree(previous, ignore_errors=True)


def _add_other_files(old: Path, new: Path) -> None:
    def is_replaced(path: Path) -> bool:
        is_folder = path.is_dir() and not path.is_symlink()
        return not is_folder and (path == old / PLOT or (new / path.relative_to(old)).exists())

    def list_replaced(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if is_replaced(Path(folder, name))]

    def link(source: str, copy: str) -> None:
        """Hard-link if possible: that takes no room, and open handles still reach the file."""
        try:
            os.link(source, copy)
        except OSError:
            shutil.copy2(source, copy)

    shutil.copytree(
        old, new, symlinks=True, ignore=list_replaced, copy_function=link, dirs_exist_ok=True
    )


def remove_drafts(folder: Path) -> None:
    """Remove the drafts that a killed process left. The caller must be the only writer."""
    for draft in folder.glob(f".*{SUFFIX}"):
        (shutil.rmtree if draft.is_dir() else os.remove)(draft)


def require_replaceable_by_pipeline(target: Path, *, inputs: Sequence[object] = ()) -> None:
    """Refuse a target that holds an input, or that is neither a pipeline nor an empty folder."""
    for path in (Path(one) for one in inputs if isinstance(one, str | Path)):
        if path.exists() and path.resolve().is_relative_to(target.resolve()):
            raise InputError(
                f"Will not replace {target}, as the input {path} would be lost. "
                "Name another folder for the output."
            )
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


def save_pipeline(nlp: Any, target: Path) -> None:
    with replacing_pipeline(target) as draft:
        nlp.to_disk(draft)
