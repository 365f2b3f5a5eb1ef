"""The window's background work: actions, and the loads that fill widgets."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject

T = TypeVar("T")

_SECONDS_TO_FINISH = 5


class Jobs:
    def __init__(self, failed: Callable[[BaseException], None]) -> None:
        self._failed = failed
        self._at_work: set[asyncio.Task[Any]] = set()
        self._keys: set[Hashable] = set()

    def __bool__(self) -> bool:
        return bool(self._at_work)

    def launch(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        job = asyncio.ensure_future(work)
        self._at_work.add(job)
        job.add_done_callback(self._finish)
        return job

    def launch_once(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        if key not in self._keys:
            self._keys.add(key)
            self.launch(work()).add_done_callback(lambda _: self._keys.remove(key))

    async def settled(self) -> None:
        while self._at_work:
            await asyncio.wait(self._at_work)

    async def wind_up(self) -> None:
        """Gives the jobs, and any that they launch, a few seconds. No job is left afterwards."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_FINISH):
                await self.settled()
        while self._at_work:
            for job in self._at_work:
                job.cancel()
            await asyncio.wait(self._at_work)

    def _finish(self, job: asyncio.Task[Any]) -> None:
        self._at_work.discard(job)
        if not job.cancelled() and (error := job.exception()):
            self._failed(error)


class Loader:
    """Fills one widget or model. Loads run one at a time, and of those that wait only the newest is kept.

    So a burst of changes costs two loads, and the last to finish is always the newest. A load whose subject may
    change while it waits, such as the chosen task, checks that before it shows anything.
    """

    def __init__(self, jobs: Jobs, owner: QObject) -> None:
        self._jobs = jobs
        self._next: Callable[[], Awaitable[object]] | None = None
        self._job: asyncio.Task[None] | None = None
        self._has_owner = True
        owner.destroyed.connect(lambda: self._end())  # a load must not touch a deleted widget

    def __call__(self, load: Callable[[], Awaitable[object]]) -> None:
        if not self._has_owner:
            return
        self._next = load
        if self._job is None:
            self._job = self._jobs.launch(self._run())

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = self._next = None

    def _end(self) -> None:
        self._has_owner = False
        self.cancel()

    async def _run(self) -> None:
        load, self._next = self._next, None
        try:
            if load:
                await load()
        finally:
            if self._job is asyncio.current_task():
                self._job = self._jobs.launch(self._run()) if self._next else None
