"""Converting a labelling tool's offsets to code points."""

import re
from functools import lru_cache
from itertools import accumulate

import regex

from ...core.errors import InputError
from ...core.offsets import Range
from .tasks import Span

CODE_POINTS, UTF_16 = "code-points", "utf-16"
# What each unit counts as one. In UTF-16, a character past U+FFFF counts as two.
UNITS = {CODE_POINTS: ".", UTF_16: ".", "utf-16-lf": r"\r\n|.", "graphemes": r"\X"}
ADVICE = f"If the tool counts in another unit, give --offset-unit as one of {', '.join(UNITS)}."


def locate(text: str, span: Span, units: list[str]) -> tuple[Range, str]:
    """Return the span's range in code points, and the first of `units` in which it fits."""
    start, end, _, copy = span
    if type(start) is not int or type(end) is not int:
        offsets = f"{ascii(start)[:40]} and {ascii(end)[:40]}"
        raise InputError(f"a span's start and end must be whole numbers, not {offsets}.")
    for unit in units:
        positions = _positions(text, unit)
        if start <= end and start in positions and end in positions:
            first, stop = positions[start], positions[end]
            if copy is None or _squeezed(copy) == _squeezed(text[first:stop]):
                return (first, stop), unit
    if copy is None:
        raise InputError(f"the span {start}-{end} is not inside the text. {ADVICE}")
    raise InputError(
        f"the span {start}-{end} should be {copy[:40]!r}, but is {text[start:end][:40]!r}."
    )


def _squeezed(text: str) -> str:
    """Collapse white space, as a browser does, including Label Studio's escaped line breaks."""
    return re.sub(r"(?:\s|\\n)+", " ", text)


@lru_cache(len(UNITS))
def _positions(text: str, unit: str) -> dict[int, int]:
    """Map each offset in `unit` to the same offset in code points."""
    parts = regex.findall(UNITS[unit], text, regex.DOTALL)
    sizes = (1 + (unit.startswith(UTF_16) and part > "\uffff") for part in parts)
    counted, places = accumulate(sizes, initial=0), accumulate(map(len, parts), initial=0)
    return dict(zip(counted, places, strict=True))
