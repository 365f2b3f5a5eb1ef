"""Tasks as a lazy table: it holds the ids in order, and reads a task only when its row is shown."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    QTimer,
    Signal,
)

from agentcal_desktop.domain.events import (
    AgentEvent,
    ImportFinished,
    LiveEvent,
    ProjectEvent,
    TaskCreated,
    TaskDeleted,
    TaskEvent,
    TaskUpdated,
    any_of,
)
from agentcal_desktop.domain.queries import SortKey, TaskQuery
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.task_overviews import Group
from agentcal_desktop.models.feed import Feed
from agentcal_desktop.models.jobs import Jobs, Loader
from agentcal_desktop.models.outline import Outline
from agentcal_desktop.models.task_groups import TaskGroups
from agentcal_desktop.services.backend.tasks import TasksArea

Index = QModelIndex | QPersistentModelIndex

COLUMNS: tuple[SortKey, ...] = (
    "title",
    "status",
    "priority",
    "agent",
    "project",
    "when",
    "duration",
    "cost",
    "created",
)
_SORTED_BY: dict[SortKey, set[str]] = {
    "title": {"title"},
    "status": {"status"},
    "priority": {"priority"},
    "agent": {"agent_id"},
    "project": {"project_id"},
    "when": {"status", "scheduled_at", "started_at", "completed_at"},
    "duration": {"actual_duration_min"},
    "cost": {"cost_usd"},
    "created": set(),
}
_FIRST_ROWS = 100
_BLOCK = 40
_MOST_KEPT = 4000
_GATHER_MS = 120  # changes that come in a burst cost one reading
_PAINT_SECONDS = 0.06  # the first rows are painted before the long reading competes for the interpreter
_ROOT = QModelIndex()


class _Order(NamedTuple):
    """The top-level rows."""

    ids: list[str]
    places: dict[str, int]


class TaskTableModel(QAbstractTableModel):
    """Rows are places, not tasks: between `rearranging` and `rearranged` a view moves its selection by id."""

    rearranging = Signal()
    rearranged = Signal(bool)  # whether the rows answer a new query
    edited = Signal()

    def __init__(
        self,
        tasks: TasksArea,
        feed: Feed,
        jobs: Jobs,
        headings: dict[SortKey, str],
        text_of: Callable[[Task, SortKey, Group | None], str],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._tasks, self._headings, self._text_of = tasks, headings, text_of
        self._load_order, self._load_rows = Loader(jobs, self), Loader(jobs, self)
        self.query = TaskQuery(grouped=True)
        self.groups = TaskGroups(tasks, jobs, self)
        self.groups.read.connect(self._show_members)
        self._order = _Order([], {})
        self.rows = Outline(*self._order, {})
        self.ids = self.rows.ids
        self.is_whole = False  # false while only the first rows are known
        self._answered: TaskQuery | None = None
        self._kept: dict[str, Task | None] = {}
        self._wanted: set[str] = set()  # asked for by a view, and not read yet
        self.has_any_task = True  # whatever the query
        self._stale, self._reading, self._watched = True, False, False
        self._soon = QTimer(self, singleShot=True, interval=_GATHER_MS)
        self._soon.timeout.connect(self._catch_up)
        feed.committed.connect(self._hear)

    @property
    def is_current(self) -> bool:
        return not (self._stale or self._reading or self._wanted) and self.groups.is_current

    @property
    def task_count(self) -> int:
        """Without the members that are listed under their group."""
        return len(self._order.ids)

    def ask(self, **changes: Any) -> None:
        """Changes fields of the query."""
        if (query := replace(self.query, **changes)) != self.query:
            self.query, self._stale = query, True
            self._catch_up()

    def watch(self, watched: bool) -> None:
        """Nothing is read while nobody looks."""
        self._watched = watched
        self._catch_up()

    def task(self, row: int) -> Task | None:
        """None until the row has been read, and for a task that was deleted a moment ago."""
        if (task_id := self.ids[row]) not in self._kept and task_id not in self._wanted:
            start = row - row % _BLOCK
            self._want(self.ids[start : start + _BLOCK])
            self._load_rows(self._read_wanted)
        return self._kept.get(task_id)

    def group(self, row: int) -> Group | None:
        """None unless the row is a pipeline or a contest, and that has been read."""
        task = self.task(row)
        return self.groups.get(task.id) if task and task.kind.is_group else None

    def set_unfolded(self, row: int, unfolded: bool) -> None:
        if (group := self.group(row)) and group.member_ids:
            (self.groups.unfolded.add if unfolded else self.groups.unfolded.discard)(self.ids[row])
            self._show_members()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole and index.isValid() and (task := self.task(index.row())):
            return self._text_of(task, COLUMNS[index.column()], self.group(index.row()))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal:
            return self._headings[COLUMNS[section]]
        return None

    def _want(self, ids: list[str]) -> None:
        self._wanted.update(task_id for task_id in ids if task_id not in self._kept)

    async def _read_wanted(self) -> None:
        ids = list(self._wanted)
        try:
            found = {task.id: task for task in await self._tasks.many(ids)}
        finally:
            self._wanted.difference_update(ids)
        for task_id in ids:
            self._kept.setdefault(task_id, found.get(task_id))  # an event that came meanwhile is newer
        self._drop_oldest()
        self._repaint()

    def _drop_oldest(self) -> None:
        for task_id in list(islice(self._kept, max(0, len(self._kept) - _MOST_KEPT))):
            del self._kept[task_id]

    def _hear(self, events: list[LiveEvent]) -> None:
        for event in events:
            if self._rearranges(event):
                self._stale = True
            if isinstance(payload := event.payload, TaskEvent):
                self._kept[payload.task.id] = None if isinstance(payload, TaskDeleted) else payload.task
                if "cost_usd" in event.changes or "cost_is_partial" in event.changes:
                    self.groups.outdate()
        self._drop_oldest()
        if not self._watched:
            return
        if self._stale and not self._soon.isActive():
            self._soon.start()
        if any_of(events, TaskEvent, AgentEvent, ProjectEvent):
            self._repaint()
            self.edited.emit()

    def _rearranges(self, event: LiveEvent) -> bool:
        query = self.query
        if not isinstance(event.payload, TaskUpdated):
            named = {"agent": (AgentEvent,), "project": (ProjectEvent,)}.get(query.sort, ())
            return isinstance(event.payload, (TaskCreated, TaskDeleted, ImportFinished, *named))
        if query.status and "status" in event.changes:
            before, after = event.changes["status"]
            if (before in query.status) != (after in query.status):
                return True
        deciding = _SORTED_BY[query.sort] | {
            name for name in ("agent_id", "project_id", "landing") if getattr(query, name)
        }
        if query.q:
            deciding |= {"title", "description", "branch"}
        return not deciding.isdisjoint(event.changes)

    def _catch_up(self) -> None:
        if self._stale and self._watched and not self._reading:
            self._stale, self._reading = False, True
            self._load_order(partial(self._read, self.query))

    async def _read(self, query: TaskQuery) -> None:
        try:
            if query != self._answered:
                order, groups = await self._read_order(replace(query, limit=_FIRST_ROWS))
                self._want(order.ids[:_BLOCK])
                await self._read_wanted()  # so that the first screen is never blank
                whole = len(order.ids) < _FIRST_ROWS
                if not self._show(query, order, groups, whole=whole) or whole:
                    return
                await asyncio.sleep(_PAINT_SECONDS)
            self._show(query, *await self._read_order(query), whole=True)
        finally:
            self._reading = False
            if self._stale and self._watched:
                self._soon.start(_GATHER_MS if query == self.query else 0)

    async def _read_order(self, query: TaskQuery) -> tuple[_Order, dict[str, Group]]:
        ids = await self._tasks.matching_ids(query)
        self.has_any_task = bool(ids or await self._tasks.matching_ids(TaskQuery(limit=1)))
        unfolded = list(self.groups.unfolded)
        groups = await self._tasks.groups(query, unfolded) if unfolded else {}
        return _Order(ids, {task_id: row for row, task_id in enumerate(ids)}), groups

    def _show(self, query: TaskQuery, order: _Order, groups: dict[str, Group], *, whole: bool) -> bool:
        if query != self.query or not self._watched:
            self._stale = True
            return False
        self.groups.take(query, groups)
        is_new, self._answered, self._order = query != self._answered, query, order
        self._arrange(Outline(*order, self.groups.members_shown()), whole=whole, is_new=is_new)
        return True

    def _show_members(self) -> None:
        rows = Outline(*self._order, self.groups.members_shown())
        if rows.members == self.rows.members:
            self._repaint()
        else:
            self._arrange(rows, whole=self.is_whole, is_new=False)

    def _arrange(self, rows: Outline, *, whole: bool, is_new: bool) -> None:
        self.rearranging.emit()
        had, has = len(self.ids), len(rows)
        if has > had:
            self.beginInsertRows(_ROOT, had, has - 1)
        elif has < had:
            self.beginRemoveRows(_ROOT, has, had - 1)
        self.ids, self.rows, self.is_whole = rows.ids, rows, whole
        if has > had:
            self.endInsertRows()
        elif has < had:
            self.endRemoveRows()
        self._repaint()
        self.rearranged.emit(is_new)

    def _repaint(self) -> None:
        if self.ids:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.ids) - 1, len(COLUMNS) - 1))
