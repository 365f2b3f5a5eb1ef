"""Wakes the loop when a folder changes."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_log = logging.getLogger(__name__)


@contextmanager
def watching(folder: Path, changed: asyncio.Event, step_ms: int = 10) -> Iterator[None]:
    """A hint and no more: the system may be out of watches, so callers also look at intervals."""
    loop, stop = asyncio.get_running_loop(), threading.Event()

    def watch() -> None:
        import watchfiles  # slow to import

        try:
            for _ in watchfiles.watch(
                folder, watch_filter=None, debounce=step_ms, step=step_ms, stop_event=stop, recursive=False
            ):
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(changed.set)
        except (OSError, RuntimeError) as error:
            _log.info("Cannot watch %s: %s", folder, error)

    # Not a daemon: the interpreter must not exit under the native watcher, which stops within one step.
    threading.Thread(target=watch, name=f"watch {folder.name}").start()
    try:
        yield
    finally:
        stop.set()
