"""The agent's process. Threads move its bytes, so that neither side can block the other."""

import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import IO

from agentcal_desktop.runner.host import command_line
from agentcal_desktop.runner.text import LineSplitter

# Short lines in quick succession are left to gather in the pipe: a write for each would cost ten times more.
_TRICKLE_BYTES, _QUICK_SUCCESSION, _GATHERING = 1 << 13, 0.01, 0.03

Lines = Callable[[list[str]], None]


class Child:
    """A child process. Callbacks are handed to `post`, which runs them on the runner's own thread."""

    def __init__(
        self,
        argv: Sequence[str],
        cwd: str,
        environment: dict[str, str],
        post: Callable[[Callable[[], None]], None],
        *,
        on_output: Lines,
        on_complaint: Lines | None,
        on_exit: Callable[["Child"], None],
        longest_line: int,
    ) -> None:
        self._post = post
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.process = process = subprocess.Popen(
            command_line(argv),
            cwd=cwd,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if on_complaint else subprocess.STDOUT,
        )
        streams = [(process.stdout, on_output), *([(process.stderr, on_complaint)] if on_complaint else [])]
        self.open_streams = len(streams)
        for stream, callback in streams:
            _start(self._read, stream, callback, LineSplitter(longest_line))
        _start(self._write, process.stdin)
        _start(self._wait, on_exit)

    def write(self, text: str) -> None:
        self._input.put(text.encode(errors="replace"))

    def close_input(self) -> None:
        self._input.put(None)

    def _read(self, stream: IO[bytes], callback: Lines, splitter: LineSplitter) -> None:
        last_read = 0.0
        with stream:
            while True:
                chunk = os.read(stream.fileno(), 1 << 15)
                if lines := splitter.feed(chunk):
                    self._post(partial(callback, lines))
                if not chunk:
                    break
                gap, last_read = time.monotonic() - last_read, time.monotonic()
                if len(chunk) < _TRICKLE_BYTES and gap < _QUICK_SUCCESSION * len(lines):
                    time.sleep(_GATHERING)
        self._post(self._stream_closed)

    def _stream_closed(self) -> None:
        self.open_streams -= 1

    def _write(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:  # the child may exit without reading its input
            while (data := self._input.get()) is not None:
                stream.write(data)
                stream.flush()

    def _wait(self, on_exit: Callable[["Child"], None]) -> None:
        self.process.wait()
        self.close_input()
        self._post(partial(on_exit, self))


def _start(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()
