"""Limits that keep a small file from taking all the memory."""

from ..core.errors import InputError

# In characters. A comment over a million gets the status too_long, and the scan goes on.
LONGEST_ROW = 20_000_000
# How much of a stream is read at once.
CHUNK = 2**16
_SAFE_BYTES, _MOST_GROWTH = 100_000_000, 100


def require_row_size(name: str, unit: str, number: int, characters: int) -> None:
    if characters > LONGEST_ROW:
        raise InputError(
            f"{name}, {unit} {number}: too long to read, at over {LONGEST_ROW:,} characters. "
            "Shorten it, or remove it."
        )


def most_unpacked(packed: int) -> int:
    """Return the most that `packed` bytes may unpack to, in a format that is held in memory."""
    return max(_SAFE_BYTES, _MOST_GROWTH * packed)


def require_modest_growth(name: str, packed: int, unpacked: int) -> None:
    if unpacked > most_unpacked(packed):
        raise InputError(
            f"{name} unpacks to over {_MOST_GROWTH} times its size, which could take all the "
            "memory. If you trust it, save it without compression."
        )
