"""Wakes the loop when a folder changes."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_log = logging.getLogger(__name__)


class Watcher:
    """Watches all folders on one thread. Each thread wakes once a step, and twenty would starve the loop."""

    def __init__(self, step_ms: int) -> None:
        self._step_ms = step_ms
        self._events: dict[Path, asyncio.Event] = {}
        self._stop = threading.Event()

    def __len__(self) -> int:
        return len(self._events)

    @contextmanager
    def watching(self, folder: Path, changed: asyncio.Event) -> Iterator[None]:
        """Sets `changed` when the folder changes. The system may be out of watches, so callers must also poll."""
        self._events[folder] = changed
        self._begin_again()
        try:
            yield
        finally:
            del self._events[folder]
            if not self._events:
                self._stop.set()

    def _begin_again(self) -> None:
        earlier, self._stop = self._stop, threading.Event()
        arguments = (
            asyncio.get_running_loop(),
            {folder: event for folder, event in self._events.items() if folder.is_dir()},
            earlier,
            self._stop,
        )
        # Not a daemon: the interpreter must not exit under the native watcher, which stops within one step.
        threading.Thread(target=self._watch, args=arguments, name="watch").start()

    def _watch(
        self,
        loop: asyncio.AbstractEventLoop,
        events: dict[Path, asyncio.Event],
        earlier: threading.Event,
        stop: threading.Event,
    ) -> None:
        import watchfiles  # slow to import

        step = self._step_ms
        try:
            earlier.set()
            if not events:
                return
            for changes in watchfiles.watch(
                *events, watch_filter=None, debounce=step, step=step, stop_event=stop, recursive=False
            ):
                with suppress(RuntimeError):  # the loop has closed
                    # A folder may be reported by another name than it was given, such as a link's target.
                    for folder in ({Path(path).parent for _, path in changes} & events.keys()) or events:
                        loop.call_soon_threadsafe(events[folder].set)
        except (OSError, RuntimeError) as error:
            _log.info("Cannot watch %s: %s", ", ".join(map(str, events)), error)
