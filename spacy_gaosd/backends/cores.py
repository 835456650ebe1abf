"""How many threads this process can keep busy."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
# A quota of CPU time and then its period, in cgroup v2 and in v1.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def count_threads() -> int:
    """Return `OMP_NUM_THREADS` if set, or else the number of cores, up to a container's quota."""
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(wanted))
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _read_quota() or cores)


def _read_quota() -> int | None:
    """Return the CPU quota in cores, rounded up, or None. No quota is "max" in v2 and -1 in v1."""
    for names in _QUOTA_FILES:
        with suppress(OSError):
            quota, period = " ".join((_CGROUP / name).read_text() for name in names).split()
            return math.ceil(int(quota) / int(period)) if quota.isdecimal() else None
    return None
