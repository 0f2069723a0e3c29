"""Scoring for many callers at once.

Short requests that wait at the same time share one call to the model, whose fixed cost they split.
Long ones are cut into pieces and take turns on threads of their own, so neither kind waits for the
other. All the bookkeeping happens on the event loop, and needs no lock.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple

from tamiz.model.model import Model
from tamiz.model.results import as_records
from tamiz.server.replies import Refusal
from tamiz.server.settings import Limits
from tamiz.text.column import as_texts

Row = dict[str, Any]
_Piece = tuple[list[str], float]  # texts, and their work

# Work is counted in characters through an encoder. A call holds about 16 tweets' worth.
_CALL_WORK = 2400
_TEXT_OVERHEAD = 40
_KERNEL_WORK = 1 / 16
_VALUE_WORK = 1 / 4  # of one number in a reply
_HUGE_WORK = 10 * _CALL_WORK


class Question(NamedTuple):
    """What a request asks of its texts. Requests can share a call if this is equal."""

    model: Model
    mode: str
    explain: bool = False
    probabilities: bool = False
    thresholds: tuple[tuple[str, float], ...] = ()

    def answer(self, texts: list[str]) -> list[Row]:
        found = self.model.answers(as_texts(texts), self.mode, dict(self.thresholds), self.explain)
        return as_records(found, probabilities=self.probabilities)

    @property
    def needs_encoder(self) -> bool:
        return self.mode != "fast" and self.model.has_encoder

    def work(self, texts: list[str]) -> list[float]:
        rate, columns = 1 if self.needs_encoder else _KERNEL_WORK, self.model.outputs[-1].span.stop
        fixed = _TEXT_OVERHEAD * rate + columns * (
            _VALUE_WORK if self.probabilities or self.explain else _KERNEL_WORK
        )
        return [len(text) * rate + fixed for text in texts]


class _Waiting(NamedTuple):
    texts: list[str]
    work: float
    rows: asyncio.Future[list[Row]]


class Batcher:
    def __init__(self, threads: int, limits: Limits, on_call: Callable[[int], None]) -> None:
        self._threads, self._on_call = threads, on_call
        self._short_pool = ThreadPoolExecutor(threads, "tamiz-short")
        self._long_pool = ThreadPoolExecutor(max(2, threads), "tamiz-long")
        # One text cannot be cut, and a huge one's turn takes seconds: only its like wait for it.
        self._huge_pool = ThreadPoolExecutor(threads, "tamiz-huge")
        self._waiting: dict[Question, deque[_Waiting]] = {}
        self._calls = 0
        self._room = {"short": limits.queue, "long": limits.long_queue}
        self.queued = {"short": 0, "long": 0}

    async def score(self, question: Question, texts: list[str]) -> list[Row]:
        work = sum(works := question.work(texts))
        lane = "short" if work <= _CALL_WORK else "long"
        if self.queued[lane] >= self._room[lane]:
            raise Refusal(
                429, f"{self._room[lane]:,} {lane} requests are already waiting. Try again shortly."
            )
        self.queued[lane] += 1
        try:
            if lane == "long":
                return await self._score_long(question, _pieces(texts, works))
            loop = asyncio.get_running_loop()
            if not self._waiting:
                loop.call_soon(self._start_calls)  # after the requests that came with this one
            waiting = _Waiting(texts, work, loop.create_future())
            self._waiting.setdefault(question, deque()).append(waiting)
            return await waiting.rows
        finally:
            self.queued[lane] -= 1

    def close(self) -> None:
        for pool in (self._short_pool, self._long_pool, self._huge_pool):
            pool.shutdown()

    def _call(
        self, pool: ThreadPoolExecutor | None, question: Question, texts: list[str]
    ) -> asyncio.Future[list[Row]]:
        """With no pool, on the event loop itself."""
        self._on_call(len(texts))
        loop = asyncio.get_running_loop()
        if pool:
            return loop.run_in_executor(pool, question.answer, texts)
        call = loop.create_future()
        try:
            call.set_result(question.answer(texts))
        except Exception as error:
            call.set_exception(error)
        return call

    async def _score_long(self, question: Question, pieces: Iterator[_Piece]) -> list[Row]:
        # Only a piece per thread is queued at a time, so a later request gets the next turn.
        turns = asyncio.Semaphore(self._threads)

        async def scored(piece: list[str], work: float) -> list[Row]:
            pool = self._huge_pool if work > _HUGE_WORK else self._long_pool
            async with turns:
                return await self._call(pool, question, piece)

        return [row for rows in await asyncio.gather(*starmap(scored, pieces)) for row in rows]

    def _start_calls(self) -> None:
        while self._waiting and self._calls < self._threads:
            question = next(iter(self._waiting))
            queue = self._waiting.pop(question)
            together, work = [], 0.0
            while queue and work + queue[0].work <= _CALL_WORK:
                work += queue[0].work
                together.append(queue.popleft())
            if queue:
                self._waiting[question] = queue  # behind the other questions
            self._calls += 1
            texts = [text for waiting in together for text in waiting.texts]
            # The kernel alone is done sooner than another thread could be handed the texts.
            call = self._call(self._short_pool if question.needs_encoder else None, question, texts)
            call.add_done_callback(partial(self._hand_out, together))

    def _hand_out(self, together: list[_Waiting], call: asyncio.Future[list[Row]]) -> None:
        self._calls -= 1
        self._start_calls()
        start = 0
        for texts, _, rows in together:
            if rows.cancelled():
                pass
            elif error := call.exception():
                rows.set_exception(error)
            else:
                rows.set_result(call.result()[start : start + len(texts)])
            start += len(texts)


def _pieces(texts: list[str], works: list[float]) -> Iterator[_Piece]:
    start, work = 0, 0.0
    for end, more in enumerate(works, 1):
        work += more
        if work >= _CALL_WORK or end == len(texts):
            yield texts[start:end], work
            start, work = end, 0.0
