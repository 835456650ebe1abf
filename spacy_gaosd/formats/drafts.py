"""Hidden folders in which outputs are written, and the clearing of those that a kill left."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SUFFIX = ".partial"


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """Yield a path of this writer's own, near enough to `target` to be renamed to it."""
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
