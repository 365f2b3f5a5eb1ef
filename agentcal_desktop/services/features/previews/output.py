"""The end of what an app has printed."""

import json
import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from agentcal_desktop.domain.logs import Kind
from agentcal_desktop.domain.previews import MOST_LINES, PreviewOutput
from agentcal_desktop.runner.text import clip

_LONGEST_LINE = 2000
_MOST_AT_ONCE = 1 << 18  # bytes; of a flood, only the end is read
LARGEST_LOG = 1 << 22


class Output:
    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=MOST_LINES)
        self._count = 0
        self._log, self._offset = Path(), 0

    def add(self, line: str) -> None:
        self._lines.append(clip(line, _LONGEST_LINE))
        self._count += 1

    def after(self, count: int) -> PreviewOutput:
        new = self._count - count
        return PreviewOutput(list(self._lines)[-new:] if new > 0 else [], self._count)

    def follow(self, log: Path) -> None:
        """Takes the new lines of a runner's log, and empties a log that has grown large."""
        if log != self._log:
            self._log, self._offset = log, 0
        with suppress(OSError), log.open("r+b") as file:
            start = max(self._offset, file.seek(0, os.SEEK_END) - _MOST_AT_ONCE)
            if start > self._offset:
                self.add("…")
            file.seek(start)
            whole, separator, _ = file.read().rpartition(b"\n")
            self._offset = start + len(whole + separator)
            if self._offset > LARGEST_LOG:
                self._offset = file.truncate(0)
            for line in whole.splitlines():
                with suppress(ValueError, KeyError, TypeError):  # the first line may be the end of one
                    if (event := json.loads(line))["kind"] == Kind.OUTPUT:
                        self.add(event["text"])
