"""Keeps the summary of each run's log up to date. Each line is read once, and plain output is not decoded."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentcal_desktop.domain.log_summary import OUTPUT_LINES, LogSummary, Summing
from agentcal_desktop.services.logs.search import NOT_OUTPUT, blocks

_WARNING = re.compile(rb'"level": ?"warn"')


class SummaryReader:
    """Safe to use from several threads."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._start_over(0)

    def _start_over(self, inode: int) -> None:
        self._inode, self._offset = inode, 0
        self._summing, self._summary = Summing(), LogSummary()

    def read(self) -> LogSummary:
        with self._lock:
            try:
                size, inode = (facts := self._path.stat()).st_size, facts.st_ino
            except FileNotFoundError:
                size = inode = 0
            if size < self._offset or inode != self._inode:
                self._start_over(inode)
            if size > self._offset:
                lines = self._summary.lines
                for block in blocks(self._path, self._offset):
                    for number, raw in _telling_lines(block):
                        with suppress(ValueError, KeyError, TypeError, AttributeError):  # torn by a crash
                            self._summing.take(lines + number, json.loads(raw))
                    lines += block.count(b"\n")
                    self._offset += len(block)
                self._summary = self._summing.summary(lines)
            return self._summary


def _telling_lines(block: bytes) -> Iterator[tuple[int, bytes]]:
    """Yields what is not plain output, and the block's last lines, each with its number from 1."""
    found = [match.start() for pattern in (NOT_OUTPUT, _WARNING) for match in pattern.finditer(block)]
    starts, start = {block.rfind(b"\n", 0, place) + 1 for place in found}, len(block)
    for _ in range(OUTPUT_LINES):
        if start:
            starts.add(start := block.rfind(b"\n", 0, start - 1) + 1)
    number, counted = 1, 0
    for start in sorted(starts):
        number += block.count(b"\n", counted, start)
        counted = start
        yield number, block[start : block.index(b"\n", start)]
