"""The JSON file that each run leaves."""

import json
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from ..errors import InputError, require_known_format
from ..files import make_git_ignored_folder, write_json

RESULT_FORMAT = 1

Record = dict[str, Any]
Schema = TypeVar("Schema", bound=BaseModel)


def record_once(path: Path, identity: Record, folder: Path, measure: Callable[[], Record]) -> bool:
    """Measure and save, unless the file has this identity or another process holds the folder."""
    make_git_ignored_folder(folder)
    try:
        held = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        print(f"Skipping {path.stem}: another process is running it.")
        return False
    with held:
        if path.exists() and identity.items() <= read_record(path).items():
            print(f"Skipping {path.stem}: it is in {path.parent}.")
            return False
        print(f"Running {path.stem}.", flush=True)
        stamp = {"commit": current_commit(), "format_version": RESULT_FORMAT}
        write_json(path, measure() | identity | stamp)
    print(f"Wrote {path}.", flush=True)
    return True


class _Versioned(BaseModel):
    format_version: int


def read_record(path: Path) -> Record:
    record = read_json(path)
    version = check_file(path, _Versioned, record).format_version
    require_known_format(str(path), version, RESULT_FORMAT)
    return record


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}.") from None


def check_file(path: Path, schema: type[Schema], content: object) -> Schema:
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path}: bad value for {place}: {problem['msg']}.") from None


def current_commit() -> str | None:
    """Of the working folder. It ends in -dirty if tracked files have changed."""
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def pack_f1s(f1s: Iterable[float]) -> str:
    """Whole percentages on one line. The paired bootstrap needs each post's score."""
    return " ".join(f"{100 * f1:.0f}" for f1 in f1s)


def unpack_f1s(packed: str) -> NDArray[np.float64]:
    return np.array(packed.split(), dtype=np.float64) / 100
