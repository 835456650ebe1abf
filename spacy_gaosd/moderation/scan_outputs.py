"""A scored row as it goes into the results, and into the copy to publish."""

from collections.abc import Sequence
from typing import Any

from ..core.errors import InputError
from ..core.results import mask_ranges
from ..core.words import find_words
from ..formats.comment_files import Record
from .scored_rows import ScoredRow

RESULT_NAMES = ["toxic_score", "toxic_flag", "toxic_spans", "toxic_masked", "toxic_status"]
WITHHELD = "[not checked]"


def result_names(kinds: Sequence[str]) -> list[str]:
    return [*RESULT_NAMES, *(f"toxic_{kind}_score" for kind in kinds)]


def with_results(row: ScoredRow, kinds: Sequence[str]) -> Record:
    record, _, result = row
    added = result_names(kinds)
    if not set(added).isdisjoint(record.names):
        raise InputError(
            f"Row {record.number} already has results of a scan, which would be overwritten. "
            f"Scan the original file, or remove {', '.join(added)}."
        )
    results: list[Any] = [None, None, [], None, result.status]
    if result.scores:
        view = result.to_json()
        spans = [span | {"score": round(span["score"], 4)} for span in view["spans"]]
        results = [round(result.score, 4), result.is_flagged, spans, view["masked"], result.status]
    results += [round(result.scores[kind], 4) if result.scores else None for kind in kinds]
    names, cells = [*record.names, *added], [*record.cells, *results]
    return Record(record.number, names, cells, record.unread)


def for_publishing(row: ScoredRow) -> Record:
    """Mask the spans, and their wording wherever else the row has it. Withhold unscored text."""
    record, text_key, result = row
    cells = list(record.cells)
    if result.spans:
        wording = {tuple(_words(result.text[start:end])) for start, end in result.ranges}
        cells[record.names.index(text_key)] = result.masked
        cells = [_mask_wording(cell, wording) for cell in cells]
    elif result.status == "malformed":
        # The comment may have spilt into any of the cells.
        cells = [WITHHELD for _ in cells]
    elif result.status in ("too_long", "no_text") and record.get(text_key) is not None:
        cells[record.names.index(text_key)] = WITHHELD
    return Record(record.number, record.names, cells)


def text_for_publishing(row: ScoredRow) -> Record:
    return Record(row.record.number, [row.text_key], [for_publishing(row).get(row.text_key)])


def _words(text: str) -> list[str]:
    return [text[start:end].casefold() for start, end in find_words(text).tolist()]


def _mask_wording(cell: Any, wording: set[tuple[str, ...]]) -> Any:
    if isinstance(cell, dict):
        return {key: _mask_wording(value, wording) for key, value in cell.items()}
    if isinstance(cell, list):
        return [_mask_wording(value, wording) for value in cell]
    if not isinstance(cell, str):
        return cell
    words, places = _words(cell), find_words(cell).tolist()
    openings = {phrase[0] for phrase in wording}
    lengths = sorted({len(phrase) for phrase in wording}, reverse=True)
    ranges, done = [], 0
    for first, word in enumerate(words):
        if word in openings and first >= done:
            phrases = (tuple(words[first : first + length]) for length in lengths)
            if phrase := next(filter(wording.__contains__, phrases), None):
                done = first + len(phrase)
                ranges.append((places[first][0], places[done - 1][1]))
    return mask_ranges(cell, ranges)
