"""The ways to hide what was marked: stars, a token, or dropping whole sentences."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.offsets import Range, merge_ranges
from ..core.results import Result, mask_ranges

STARS, DROP = "stars", "drop"
# The brackets keep a misspelt "drop" from becoming a token.
_TOKEN = re.compile(r"\[.*\]|<.*>")


@dataclass(frozen=True)
class Mask:
    """A way to hide toxic text. `style` is "stars", "drop" or a token in brackets."""

    style: str = STARS

    def __post_init__(self) -> None:
        if self.style not in (STARS, DROP) and not _TOKEN.fullmatch(self.style):
            raise InputError(
                "--mask-with must be stars, drop, or a token in brackets such as [removed] or "
                f"<toxic>, not {self.style!r}."
            )

    def list_dropped(self, result: Result) -> list[Range]:
        """Return the sentences of a comment that are to be dropped."""
        if self.style != DROP:
            return []
        return [(one.start, one.end) for one in result.sentences if one.is_flagged]

    def apply(self, result: Result, part: Range | None = None) -> str:
        """Return a comment's text, or the `part` of it that is one cell, with the mask on."""
        first, stop = part or (0, len(result.text))
        spans, dropped = result.ranges, self.list_dropped(result)

        def inside(ranges: Iterable[Range]) -> list[Range]:
            moved = ((max(start, first) - first, min(end, stop) - first) for start, end in ranges)
            return [(start, end) for start, end in moved if start < end]

        return self.hide(result.text[first:stop], inside(spans), inside(dropped))

    def hide(self, text: str, spans: Sequence[Range], dropped: Sequence[Range]) -> str:
        """Return the text without the `dropped` sentences, and with its other `spans` masked."""
        if not (spans or dropped):
            return text
        if self.style not in (STARS, DROP):
            return self.style.join(_list_rest(text, spans))
        starred = mask_ranges(text, spans)
        return _close_gaps(_list_rest(starred, dropped)) if dropped else starred


def _list_rest(text: str, ranges: Iterable[Range]) -> list[str]:
    edges = [0, *(edge for bounds in merge_ranges(ranges) for edge in bounds), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _close_gaps(parts: Sequence[str]) -> str:
    """Join the parts with the widest white space around each gap, so that paragraphs stay."""
    kept: list[str] = []
    gaps: list[str] = []
    for part in parts:
        gaps.append(part[: len(part) - len(part.lstrip())])
        if words := part.strip():
            widest = max(gaps, key=lambda gap: (gap.count("\n"), len(gap)))
            kept += [widest if kept else "", words]
            gaps = [part[len(part.rstrip()) :]]
    return "".join(kept)
