"""The rolling hash of character n-grams."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def hash_ngrams(letters: NDArray[np.uint64], longest: int) -> Iterator[tuple[int, NDArray]]:
    """Yield each n-gram size, and the hash at each letter. Saved weights rely on these values."""
    rolling = np.zeros_like(letters)
    for size in range(1, longest + 1):
        rolling = (rolling + np.roll(letters, 1 - size)) * MULTIPLIER
        yield size, rolling
