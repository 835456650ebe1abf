"""A scored row as it goes into the results."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..core.errors import InputError
from ..formats.records import Record
from .publishing import published_text
from .scored_rows import ScoredRow

RESULT_NAMES = ["toxic_score", "toxic_flag", "toxic_spans", "toxic_masked", "toxic_status"]


def result_names(kinds: Sequence[str]) -> list[str]:
    return [*RESULT_NAMES, *(f"toxic_{kind}_score" for kind in kinds)]


def with_results(row: ScoredRow, kinds: Sequence[str]) -> Record:
    record, result = row.record, row.result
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
        masked = published_text(result)
        results = [round(result.score, 4), result.is_flagged, spans, masked, result.status]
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
