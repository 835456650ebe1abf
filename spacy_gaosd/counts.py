"""Counts in messages."""


def counted(count: int, things: str) -> str:
    """`things` starts with a regular plural, which loses its "s" for a count of one."""
    noun, space, rest = things.partition(" ")
    return f"{count:,} {noun.removesuffix('s') if count == 1 else noun}{space}{rest}"
