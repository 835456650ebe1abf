"""Drafts: outputs that are written in a hidden folder, and moved into place when complete."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SUFFIX = ".partial"


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """Yield a private path to write to, near enough to `target` to be renamed to it.

    Drafts that killed processes left in the same folder are removed first.
    """
    from filelock import FileLock  # Slow to import, and --help has no use for it.

    target.parent.mkdir(parents=True, exist_ok=True)
    # A writer makes "draft" once it has its lock, which the system frees when the writer dies.
    for left in list(target.parent.glob(f".*{SUFFIX}/draft")):
        with suppress(OSError):  # It is locked, or is another user's.
            with FileLock(left.with_name("lock"), blocking=False):
                shutil.rmtree(left)
            shutil.rmtree(left.parent)

    folder = Path(tempfile.mkdtemp(SUFFIX, f".{target.name[:50]}.", target.parent))
    try:
        with FileLock(folder / "lock"):
            (folder / "draft").mkdir()
            yield folder / "draft" / target.name
    finally:
        shutil.rmtree(folder, ignore_errors=True)
