"""The calendar's held tasks as a list."""

from collections.abc import Callable
from difflib import SequenceMatcher
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt

from agentcal_desktop.domain.records import Task
from agentcal_desktop.models.calendar import ROOT, CalendarModel


class BacklogModel(QAbstractListModel):
    def __init__(self, calendar: CalendarModel, as_tooltip: Callable[[str], str]) -> None:
        super().__init__(calendar)
        self.tasks: list[Task] = list(calendar.backlog)
        self._calendar, self._as_tooltip = calendar, as_tooltip
        calendar.refreshed.connect(self._follow)

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(self.tasks)

    def data(
        self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if index.isValid() and role == Qt.ItemDataRole.DisplayRole:
            return self.tasks[index.row()].title
        if index.isValid() and role == Qt.ItemDataRole.ToolTipRole:
            return self._as_tooltip(self.tasks[index.row()].title)
        return None

    def _follow(self) -> None:
        """Changes rows one by one, so that the list keeps its place and its cursor."""
        fresh = self._calendar.backlog
        if fresh == self.tasks:
            return
        matcher = SequenceMatcher(a=[task.id for task in self.tasks], b=[task.id for task in fresh])
        for kind, start, end, fresh_start, fresh_end in reversed(matcher.get_opcodes()):
            if kind in ("delete", "replace"):
                self.beginRemoveRows(ROOT, start, end - 1)
                del self.tasks[start:end]
                self.endRemoveRows()
            if kind in ("insert", "replace"):
                self.beginInsertRows(ROOT, start, start + fresh_end - fresh_start - 1)
                self.tasks[start:start] = fresh[fresh_start:fresh_end]
                self.endInsertRows()
        self.tasks = list(fresh)
        if fresh:
            self.dataChanged.emit(self.index(0), self.index(len(fresh) - 1))
