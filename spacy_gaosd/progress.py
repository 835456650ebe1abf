"""Progress bars with the time left."""

import sys

from tqdm import tqdm


def progress_bar(label: str, total: int, unit: str) -> tqdm:
    # A log file gets a line now and then, where a terminal gets a moving bar.
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=label,
        total=total,
        unit=f" {unit}",
        leave=False,
        smoothing=0.05,
        mininterval=interval,
        maxinterval=2 * interval,
    )
