"""Which of a scan's rows go on the queue page: the worst, or a sample to learn from."""

import heapq
from collections.abc import Iterator

import numpy as np

from ..core.errors import require_range
from ..core.posts import text_hash
from ..core.results import Result
from .scored_rows import ScoredRow

MOST_ROWS = 20_000
# Rows can be huge, and those of the page are all in memory.
_MOST_CHARACTERS = 100_000_000
# A comment's appeal is its weight in the draw: this if the pipeline is sure, up to 1 more if not.
_LEAST_APPEAL = 0.05
_COUNTERS = 2**20

# A row's place in the scan, the row, and how many of the scan's rows it stands for.
Chosen = tuple[int, ScoredRow, float | None]


class _Highest:
    """Keeps the rows of highest rank, within limits on their number and their total size."""

    def __init__(self, size: int) -> None:
        self.seen, self._size = 0, size
        self._heap: list[tuple[float, int, ScoredRow, float]] = []
        self._highest_dropped, self._characters = 0.0, 0

    def __len__(self) -> int:
        return len(self._heap)

    def _offer(self, rank: float, row: ScoredRow, appeal: float = 0) -> None:
        heapq.heappush(self._heap, (rank, -self.seen, row, appeal))
        self._characters += row.record.size
        while len(self._heap) > self._size or self._characters > _MOST_CHARACTERS:
            lowest, _, dropped, _ = heapq.heappop(self._heap)
            self._highest_dropped = max(self._highest_dropped, lowest)
            self._characters -= dropped.record.size


class Worst(_Highest):
    """Selects flagged rows, then those that could not be scored and need a person, then others."""

    def __init__(self) -> None:
        super().__init__(MOST_ROWS)
        self._unscored = self._unscored_characters = 0

    def add(self, row: ScoredRow) -> None:
        self.seen += 1
        result = row.result
        if result.is_flagged or result.is_scored:
            self._offer(result.score + 2 * result.is_flagged, row)
        elif result.status == "empty":
            self._offer(-2, row)
        else:
            # A broken file must not crowd the scored rows out.
            self._unscored += 1
            self._unscored_characters += row.record.size
            share = max(self._unscored / self._size, self._unscored_characters / _MOST_CHARACTERS)
            self._offer(1.5 if share <= 1 / 4 else -1, row)

    def chosen(self) -> Iterator[Chosen]:
        return ((-place, row, None) for _, place, row, _ in sorted(self._heap, reverse=True))


class Sample(_Highest):
    """Draws a random sample that favours doubtful comments and those unlike the rest.

    This is priority sampling (Duffield, Lund and Thorup 2007), whose weights undo that bias.
    """

    def __init__(self, size: int) -> None:
        require_range("--sample", size, 1, MOST_ROWS)
        super().__init__(size)
        self._alike, self._copies = np.zeros((2, _COUNTERS), np.int64)

    def add(self, row: ScoredRow) -> None:
        self.seen += 1
        if row.result.is_scored:
            appeal = self._appeal(row.result)
            self._offer(appeal / self._draw(row.result.text), row, appeal)

    def chosen(self) -> Iterator[Chosen]:
        """Yield the drawn rows in random order, so that the first few are a sample too."""
        entries = sorted(self._heap, key=lambda entry: text_hash(str(entry[0])))
        for _, place, row, appeal in entries:
            yield -place, row, max(1, self._highest_dropped / appeal)

    def _draw(self, text: str) -> float:
        """Return a pseudo-random number from 0 to 1.

        It comes from the text's hash, so that a file with a few more rows keeps its sample.
        """
        own = text_hash(text)
        self._copies[own % _COUNTERS] += 1
        return (1 + text_hash(f"{own}x{self._copies[own % _COUNTERS]}")) / 2**64

    def _appeal(self, result: Result) -> float:
        """Return a comment's weight in the draw: higher if doubtful, lower if like earlier ones.

        Comments are alike if they have the same marked words or, with none, the same text.
        """
        marked = " ".join(result.text[start:end] for start, end in result.ranges)
        counter = text_hash(marked or result.text) % _COUNTERS
        self._alike[counter] += 1
        doubt = 4 * result.score * (1 - result.score)
        return (_LEAST_APPEAL + doubt) / float(self._alike[counter]) ** 0.5
