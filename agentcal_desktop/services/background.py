"""The engine's background work: tracked, stopped together, and never failing in silence."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from sqlalchemy.exc import DBAPIError

from agentcal_desktop.services.listeners import Listeners

_log = logging.getLogger(__name__)

# Timers stand still while the computer sleeps, so a long wait is cut up and the wall clock read again.
_LONGEST_SLEEP = 30.0
PAUSE_AFTER_ERROR = 5.0


class Background:
    def __init__(self) -> None:
        self.problems: Listeners[[str]] = Listeners()
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, what: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)

        def finished(_: object) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self.report(what, error)

        task.add_done_callback(finished)
        return task

    def repeat(self, what: str, step: Callable[[], Awaitable[datetime | None]], wake: asyncio.Event) -> None:
        """Runs `step` now, whenever woken, and at the time that it returns."""

        async def loop() -> None:
            while True:
                wake.clear()
                try:
                    due = await step()
                except Exception as error:
                    self.report(what, error)
                    await asyncio.sleep(PAUSE_AFTER_ERROR)
                    continue
                left = due and min(_LONGEST_SLEEP, max(0.005, (due - datetime.now(UTC)).total_seconds()))
                await wait_for_event(wake, left)

        self.spawn(what, loop())

    def report(self, what: str, error: BaseException) -> None:
        _log.error("%s failed", what, exc_info=error)
        self.problems(f"{what} failed: {cause(error)}")

    async def stop(self) -> None:
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)


def cause(error: BaseException) -> str:
    """What went wrong, without the SQL statement and its values."""
    root = error.orig if isinstance(error, DBAPIError) else error
    return str(root) or type(root).__name__


async def wait_for_event(event: asyncio.Event, seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
