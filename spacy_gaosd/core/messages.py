"""Helpers for the text that commands print."""

import re

# A terminal would act on these: escape sequences, carriage returns, changes of direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: object) -> str:
    """Replace the characters that a terminal would act on with visible escapes."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def counted(count: int, things: str) -> str:
    """Return "2 rows" or "1 row". `things` must start with a regular plural."""
    noun, space, rest = things.partition(" ")
    return f"{count:,} {noun.removesuffix('s') if count == 1 else noun}{space}{rest}"
