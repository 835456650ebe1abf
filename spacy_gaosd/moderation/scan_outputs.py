"""Adding a scan's results to a row, as columns."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..core.errors import InputError
from ..formats.records import Record
from .masks import Mask
from .publishing import published_text
from .scored_rows import ScoredRow

_MASKED = "toxic_masked"


class ResultColumns:
    """The columns that a scan adds to each row."""

    def __init__(self, kinds: Sequence[str], mask: Mask | None) -> None:
        """Make a score column for each of `kinds`, and a masked one if there is a `mask`."""
        self._kinds, self._mask = {f"toxic_{kind}_score": kind for kind in kinds}, mask
        # A value of each column's type, in the columns' order.
        self.examples: dict[str, Any] = {
            "toxic_score": 0.0,
            "toxic_flag": False,
            "toxic_spans": [{"start": 0, "end": 0, "text": "", "score": 0.0, "type": ""}],
            **({_MASKED: ""} if mask else {}),
            "toxic_status": "",
            **dict.fromkeys(self._kinds, 0.0),
            "toxic_share": 0.0,
            "toxic_sentence_share": 0.0,
        }

    def add_to(self, row: ScoredRow) -> Record:
        """Return the row's own cells, and then its results."""
        record, result = row.record, row.result
        if not self.examples.keys().isdisjoint(record.names):
            raise InputError(
                f"Row {record.number} already has results of a scan, which would be overwritten. "
                f"Scan the original file, or remove {', '.join(self.examples)}."
            )
        added: dict[str, Any] = dict.fromkeys(self.examples)
        added.update(toxic_spans=[], toxic_status=result.status)
        if result.scores:
            spans = [
                {"start": start, "end": end, "text": result.text[start:end]}
                | {"score": round(score, 4), "type": kind}
                for start, end, score, kind in result.spans
            ]
            added.update(
                {name: round(result.scores[kind], 4) for name, kind in self._kinds.items()},
                toxic_score=round(result.score, 4),
                toxic_flag=result.is_flagged,
                toxic_spans=list(_by_cell(spans, row)) if len(row.text_keys) > 1 else spans,
                toxic_share=round(result.toxic_share, 4),
                toxic_sentence_share=round(result.toxic_sentence_share, 4),
            )
            if self._mask:
                added[_MASKED] = published_text(result, self._mask)
        names, cells = [*record.names, *added], [*record.cells, *added.values()]
        return Record(record.number, names, cells, record.unread)


def _by_cell(spans: Sequence[dict[str, Any]], row: ScoredRow) -> Iterator[dict[str, Any]]:
    for key, (first, stop) in row.cell_ranges.items():
        for span in spans:
            start, end = max(span["start"], first), min(span["end"], stop)
            if start < end:
                place = {"start": start - first, "end": end - first}
                yield span | place | {"text": row.result.text[start:end], "key": key}
