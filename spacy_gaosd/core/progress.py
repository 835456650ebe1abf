"""Progress bars with the time left."""

import sys

from tqdm import tqdm


def progress_bar(label: str, total: int | None, unit: str, *, is_quiet: bool = False) -> tqdm:
    # A log file gets a line now and then, where a terminal gets a moving bar.
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=label,
        total=total,
        unit=f" {unit}",
        unit_scale=unit == "bytes",
        disable=is_quiet,
        # Short jobs show no bar.
        delay=1,
        leave=False,
        smoothing=0.05,
        mininterval=interval,
        maxinterval=2 * interval,
    )
