"""Errors that nothing caught. Unreported, such an error would look like a button that does nothing."""

import asyncio
import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.support import listeners
from agentcal_desktop.services.support.background import Background
from agentcal_desktop.store import database


@contextmanager
def reporting_uncaught(background: Background) -> Iterator[None]:
    """Reports errors in Qt's slots, threads, the loop's callbacks and listeners. The hooks are process-wide."""
    loop = asyncio.get_running_loop()

    def report(what: str, error: BaseException | None) -> None:
        # Deferred to the loop, as the error may come from another thread or from the middle of a paint.
        if error:
            loop.call_soon_threadsafe(background.report, what, error)

    def from_loop(_loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if "exception" not in context:
            loop.default_exception_handler(context)
        report(Text("Background work"), context.get("exception"))

    def from_listener(record: logging.LogRecord) -> bool:
        report(Text("Following a change"), record.exc_info[1] if record.exc_info else None)
        return not record.exc_info

    earlier_hooks = sys.excepthook, threading.excepthook
    announcers = [logging.getLogger(module.__name__) for module in (listeners, database)]
    sys.excepthook = lambda _kind, error, _traceback: report(Text("An action"), error)
    threading.excepthook = lambda failure: report(Text("Background work"), failure.exc_value)
    loop.set_exception_handler(from_loop)
    for announcer in announcers:
        announcer.addFilter(from_listener)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = earlier_hooks
        loop.set_exception_handler(None)
        for announcer in announcers:
            announcer.removeFilter(from_listener)
