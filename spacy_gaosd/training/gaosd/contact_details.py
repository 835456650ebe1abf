"""Replacing contact details, so that the generator cannot learn them. Names are not replaced."""

import re
from bisect import bisect_left, bisect_right

from ...core.offsets import merge_ranges
from ...core.posts import Mark, Post

# Each starts only at the edge of a run, or is bounded, so that matching takes linear time.
_PATTERNS = {
    "EMAIL": r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+",
    "URL": r"(?:https?://|\bwww\.)\S*[\w/]"
    r"|(?<![\w.-])[\w.-]{1,80}\.(?:com|org|net|gov|edu|ly|ca|uk)\b(?:/\S*[\w/])?",
    "PHONE": r"(?<![\w$])(?:\+\d(?:[ .()-]{0,2}\d){7,14}"
    r"|(?:1[ .-]?)?\(?\d{3}\)?[ .-]?\d{3}[ .-]?\d{4}|0\d{2,4}[ -]\d{3,4}[ -]?\d{3,4}"
    r"|\d{3}-\d{4})\b",
    # Not "@ss" inside a starred-out word.
    "HANDLE": r"(?<![\w@#$%*!&])@\w{3,}",
}
_DETAIL = re.compile(
    "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), re.I
)


def replace_contact_details(post: Post) -> Post:
    """Replace each contact detail with the placeholder EMAIL, URL, PHONE or HANDLE.

    A span that overlapped a detail covers the whole placeholder.
    """
    matches = list(_DETAIL.finditer(post.text))
    starts, ends = [match.start() for match in matches], [match.end() for match in matches]
    # shifts[i] is how far text moves once the first i matches are replaced.
    shifts = [0]
    for match in matches:
        shifts.append(shifts[-1] + len(_placeholder(match)) - len(match[0]))

    def move_start(offset: int) -> int:
        passed = bisect_right(ends, offset)
        return min([offset, *starts[passed : passed + 1]]) + shifts[passed]

    def move_end(offset: int) -> int:
        begun = bisect_left(starts, offset)
        return (max(offset, ends[begun - 1]) if begun else offset) + shifts[begun]

    ranges = merge_ranges((move_start(start), move_end(end)) for start, end in post.ranges)
    ratings = tuple(
        tuple(Mark(move_start(start), move_end(end), label) for start, end, label in marks)
        for marks in post.ratings
    )
    return Post(_DETAIL.sub(_placeholder, post.text), ranges, ratings)


def has_contact_details(text: str) -> bool:
    return bool(_DETAIL.search(text))


def _placeholder(match: re.Match[str]) -> str:
    return str(match.lastgroup)
