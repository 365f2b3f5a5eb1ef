"""Marks finished work as read, once its diff has stayed on the screen of a person who is there."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.diffs import Diff
from agentcal_desktop.views.context import Context

_READING_MS = 1200  # passing through a result is not reading it


class ReadingWatch(QObject):
    marked = Signal()

    def __init__(self, context: Context, viewer: QWidget, diff_seen: Callable[[], Diff | None]) -> None:
        super().__init__(viewer)
        self._context, self._viewer, self._diff_seen = context, viewer, diff_seen
        self._load = context.loader(self)
        self._commits: dict[str, str] = {}
        self._timer = QTimer(self, singleShot=True, interval=_READING_MS)
        self._timer.timeout.connect(self._mark)
        context.absence.returned.connect(self._timer.start)

    def note_shown(self) -> None:
        commits = (self._diff_seen() or Diff()).commits
        if commits != self._commits or not self._timer.isActive():
            self._commits = commits
            self._timer.start()

    def _mark(self) -> None:
        context, is_in_view = self._context, self._viewer.isVisible() and self._viewer.isActiveWindow()
        is_same = self._commits and (self._diff_seen() or Diff()).commits == self._commits
        if is_same and is_in_view and not context.absence.is_idle():
            self._load(partial(self._store, self._commits))

    async def _store(self, commits: dict[str, str]) -> None:
        await self._context.backend.review.mark_read(commits)
        self.marked.emit()
