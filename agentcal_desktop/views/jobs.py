"""What the window has set going in the background."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_SECONDS_TO_FINISH = 5


class Jobs:
    def __init__(self, failed: Callable[[BaseException], None]) -> None:
        self._failed = failed
        self._at_work: set[asyncio.Task[Any]] = set()

    def __bool__(self) -> bool:
        return bool(self._at_work)

    def launch(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        job = asyncio.ensure_future(work)
        self._at_work.add(job)
        job.add_done_callback(self._finish)
        return job

    async def settled(self) -> None:
        while self._at_work:
            await asyncio.wait(self._at_work)

    async def wind_up(self) -> None:
        if self._at_work:
            _, late = await asyncio.wait(self._at_work, timeout=_SECONDS_TO_FINISH)
            for job in late:
                job.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    def _finish(self, job: asyncio.Task[Any]) -> None:
        self._at_work.discard(job)
        if not job.cancelled() and (error := job.exception()):
            self._failed(error)
