"""A scored row as it goes into the results, and into the copy to publish."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..core.errors import InputError
from ..core.results import mask_ranges
from ..core.words import comparable, find_words
from ..formats.records import Record
from .scored_rows import ScoredRow

RESULT_NAMES = ["toxic_score", "toxic_flag", "toxic_spans", "toxic_masked", "toxic_status"]
WITHHELD = "[not checked]"
_ID = re.compile(r"[\d\s.,:/+-]*")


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
        if len(row.text_keys) > 1:
            spans = list(_by_cell(spans, row))
        results = [round(result.score, 4), result.is_flagged, spans, view["masked"], result.status]
    results += [round(result.scores[kind], 4) if result.scores else None for kind in kinds]
    names, cells = [*record.names, *added], [*record.cells, *results]
    return Record(record.number, names, cells, record.unread)


def _by_cell(spans: Sequence[dict[str, Any]], row: ScoredRow) -> Iterator[dict[str, Any]]:
    for key, (first, stop) in row.cell_ranges.items():
        for span in spans:
            start, end = max(span["start"], first), min(span["end"], stop)
            if start < end:
                place = {"start": start - first, "end": end - first}
                yield span | place | {"text": row.result.text[start:end], "key": key}


def for_publishing(row: ScoredRow) -> Record:
    """Mask all that is toxic, and its wording wherever else the row has it."""
    record, _, result = row
    if result.status in ("malformed", "no_text"):
        # The comment may be in any of the cells.
        return Record(record.number, record.names, list(map(_withhold, record.cells)))
    ranges = result.ranges
    if ranges or not result.is_scored:
        masked = mask_ranges(result.text, ranges)
        wording = {tuple(_words(result.text[start:end])) for start, end in ranges} - {()}
        record = record._replace(cells=[_mask_wording(cell, wording) for cell in record.cells])
        for key, (start, end) in row.cell_ranges.items():
            if masked[start:end].strip():
                own = _mask_wording(masked[start:end], wording) if result.is_scored else WITHHELD
                record = record.with_cell(key, own)
    return record


def text_for_publishing(row: ScoredRow) -> Record:
    cells = map(for_publishing(row).get, row.text_keys)
    text = " ".join(str(cell) for cell in cells if cell is not None)
    return Record(row.record.number, row.text_keys[:1], [text])


def _withhold(cell: Any) -> Any:
    """Numbers and dates stay, so that the row can be found."""
    if isinstance(cell, dict | list) or (isinstance(cell, str) and not _ID.fullmatch(cell)):
        return WITHHELD
    return cell


def _words(text: str) -> list[str]:
    return [comparable(text[start:end]) for start, end in find_words(text).tolist()]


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
