"""Scoring the texts of many requests together, off the event loop."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from ..core.results import Result
from . import metrics
from .long_texts import join_results, split_text
from .refusal import Refusal, log_failure

Score = Callable[[Sequence[Result]], list[Result]]

# Work is counted in characters. Each text costs this many, besides its own.
_TEXT_COST = 50
_BATCH_COST = 16_000
_SMALL_REQUEST = 4_000
# A second or two of small requests, and one or two of the largest.
_SMALL_QUEUE, _LARGE_QUEUE = 200_000, 6_000_000


@dataclass
class _Job:
    waiting: deque[Result]
    size: int
    answer: asyncio.Future[list[Result]]
    results: list[Result] = field(default_factory=list)


def _cost(text: Result) -> int:
    return _TEXT_COST + len(text.text) * text.is_scored


class Lane:
    """A bounded queue and its thread. Texts that arrive during one batch wait for the next."""

    def __init__(self, score: Score, capacity: int) -> None:
        self._score, self._room = score, capacity
        self._jobs: deque[_Job] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._task: asyncio.Task[None] | None = None

    async def score(self, texts: Sequence[Result]) -> list[Result]:
        """Queue the texts and wait for their results. Refuse with 429 if there is no room."""
        if (cost := sum(map(_cost, texts))) > self._room:
            raise Refusal(429, "Too many comments are waiting. Try again shortly.")
        job = _Job(deque(texts), len(texts), asyncio.get_running_loop().create_future())
        self._room -= cost
        self._jobs.append(job)
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._work())
        return await job.answer

    async def _work(self) -> None:
        while self._jobs:
            jobs, texts = zip(*self._take_batch(), strict=True)
            metrics.BATCH_TEXTS.observe(len(texts))
            results = await asyncio.wrap_future(self._thread.submit(self._score_safely, texts))
            self._room += sum(map(_cost, texts))
            for job, result in zip(jobs, results, strict=True):
                job.results.append(result)
                if len(job.results) == job.size and not job.answer.cancelled():
                    job.answer.set_result(job.results)

    def _take_batch(self) -> list[tuple[_Job, Result]]:
        """Take a text from each request in turn, so that none waits for the whole of another."""
        batch, cost = [], 0
        while self._jobs and cost < _BATCH_COST:
            job = self._jobs.popleft()
            batch.append((job, job.waiting.popleft()))
            cost += _cost(batch[-1][1])
            if job.waiting:
                self._jobs.append(job)
        return batch

    def _score_safely(self, texts: Sequence[Result]) -> list[Result]:
        """Score a batch. If it fails, retry each text alone, so that only a bad one fails."""
        try:
            return self._score(texts)
        except Exception as error:
            if len(texts) > 1:
                return [self._score_safely([text])[0] for text in texts]
            log_failure(error)
            return [Result(texts[0].text, "failed")]


class Batcher:
    """Scores the texts of concurrent requests in shared batches.

    Large requests have a lane of their own, so they neither delay nor crowd out small ones.
    """

    def __init__(self, score: Score) -> None:
        self._small, self._large = Lane(score, _SMALL_QUEUE), Lane(score, _LARGE_QUEUE)

    async def score(self, texts: Sequence[Result]) -> list[Result]:
        """Return a result for each text. A long one is scored in parts."""
        lane = self._small if sum(map(_cost, texts)) <= _SMALL_REQUEST else self._large
        split = list(map(split_text, texts))
        scored = iter(await lane.score([part for own in split for part in own]) if texts else [])
        results = [join_results(list(islice(scored, len(own)))) for own in split]
        for result in results:
            metrics.TEXTS.labels("flagged" if result.is_flagged else result.status).inc()
        return results
