"""The days on show and the blocks in them, kept current from the engine's events."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from time import monotonic
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, QTimer, Signal

from agentcal_desktop.domain.days import instant, local_day
from agentcal_desktop.domain.forecast import Finish, Slot
from agentcal_desktop.domain.records import Event, Task
from agentcal_desktop.domain.schedules import ComingFiring
from agentcal_desktop.domain.states import ACTIVE, Status
from agentcal_desktop.models.calendar_blocks import Block, Footing, Pause, block_of, firing_block, in_backlog
from agentcal_desktop.models.calendar_tool_calls import CurrentToolCalls
from agentcal_desktop.models.feed import Feed
from agentcal_desktop.services.inbox.digest import waiting_count

if TYPE_CHECKING:
    from agentcal_desktop.services.engine import Engine

BLOCKS_ROLE = Qt.ItemDataRole.UserRole
COALESCE_MS = 8
_LEAST_REST_S = 0.1
ROOT = QModelIndex()


@dataclass(frozen=True, slots=True)
class Outlook:
    """The unfinished work as a whole, on whatever day it lies."""

    running: int = 0
    queued: int = 0
    stuck: tuple[str, ...] = ()
    needing_you: int = 0  # as the inbox counts them
    finish: Finish | None = None
    cost_today: float | None = None


class CalendarModel(QAbstractListModel):
    """A row for each day. An event changes only the rows that its task leaves or enters."""

    refreshed = Signal()  # `now`, `outlook`, `pauses` and `backlog` are up to date

    def __init__(self, engine: "Engine", feed: Feed, zone: tzinfo, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.zone = zone
        self.now = datetime.now(UTC)
        self.days: list[date] = []
        self.outlook = Outlook()
        self.backlog: list[Task] = []
        self.pauses: list[Pause] = []
        self.doings = CurrentToolCalls(engine, feed, self)
        self._engine = engine
        self._project_id: str | None = None
        self._active = {task.id: task for task in engine.tasks.active()}
        self._pending: dict[str, Task | None] = {}  # None: deleted
        self._slots: dict[str, Slot] = {}
        self._finish: Finish | None = None
        self._midnights: list[datetime] = []  # the start of each day on show, and the end of the last
        self._rows: list[dict[str, Block]] = []
        self._placed: dict[str, tuple[Block, range]] = {}
        self._firings: list[ComingFiring] | None = None  # None: to be read again
        self._live = False
        self._rested_at = 0.0
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._refresh)
        self._next_minute = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._next_minute.timeout.connect(self._refresh)
        self.doings.changed.connect(self._retell)
        feed.tasks_changed.connect(self._note_changes)
        feed.task_deleted.connect(self._note_deletion)
        feed.committed.connect(self._note_events)
        for signal in (feed.agents_changed, feed.projects_changed, feed.config_changed):
            signal.connect(self._refresh_soon)

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(self.days)

    def data(
        self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        return self.blocks(index.row()) if index.isValid() and role == BLOCKS_ROLE else None

    @property
    def today(self) -> date:
        return local_day(self.now, self.zone)

    @property
    def is_empty(self) -> bool:
        return not self._placed

    def blocks(self, row: int) -> list[Block]:
        return list(self._rows[row].values())

    def block(self, block_id: str) -> Block | None:
        """A block on show, or that of an unfinished task on any day."""
        if block_id in self._placed:
            return self._placed[block_id][0]
        task = self._active.get(block_id)
        return block_of(task, self._slots.get(block_id), self.now) if task else None

    def unfinished(self, task_ids: list[str]) -> list[Task]:
        return [self._active[task_id] for task_id in task_ids if task_id in self._active]

    def show(self, days: list[date], project_id: str | None) -> None:
        """Turns to these consecutive days, for one project or for all."""
        self.beginResetModel()
        self.days, self._project_id = days, project_id
        self._rows, self._placed = [{} for _ in days], {}
        self._midnights = [instant(days[0], row * 24 * 60, self.zone) for row in range(len(days) + 1)]
        stored = {
            task.id: task for task in self._engine.tasks.between(self._midnights[0], self._midnights[-1])
        }
        for task in (stored | self._active).values():
            if block := self._block_of(task):
                self._enter(block)
        self._firings = None
        self._place_firings()
        self._sum_up()
        self.endResetModel()
        self.refreshed.emit()

    def set_live(self, live: bool) -> None:
        """While nobody looks, changes are only collected and no timer runs."""
        self._live = live
        if live:
            self._refresh()
        else:
            self._soon.stop()
            self._next_minute.stop()

    def _note_changes(self, tasks: list[Task]) -> None:
        self._pending.update((task.id, task) for task in tasks)
        self._refresh_soon()

    def _note_deletion(self, task_id: str) -> None:
        self._pending[task_id] = None
        self._refresh_soon()

    def _note_events(self, events: list[Event]) -> None:
        if any(event.event.startswith("schedule:") for event in events):
            self._firings = None
            self._refresh_soon()
        if any(event.event.startswith("inbox:") for event in events):
            self._refresh_soon()
        if any(event.event == "import:finished" for event in events):  # it names only some of its tasks
            self._active = {task.id: task for task in self._engine.tasks.active()}
            if self.days:
                self.show(self.days, self._project_id)
            self._refresh_soon()

    def _retell(self, task_id: str) -> None:
        if self._live and task_id in self._placed:
            for row in self._placed[task_id][1]:
                self.dataChanged.emit(self.index(row), self.index(row))

    def _refresh_soon(self) -> None:
        if self._live and not self._soon.isActive():
            self._soon.start(max(COALESCE_MS, round((self._rested_at - monotonic()) * 1000)))

    def _refresh(self) -> None:
        began = monotonic()
        self._soon.stop()
        self.now = datetime.now(UTC)
        changed, self._pending = self._pending, {}
        for task_id, task in changed.items():
            if task and task.status in ACTIVE:
                self._active[task_id] = task
            else:
                self._active.pop(task_id, None)
                self.doings.forget(task_id)
        forecast = self._engine.scheduler.forecast()
        self._slots, self._finish = {slot.id: slot for slot in forecast.tasks}, forecast.finish
        self.pauses = [
            Pause(agent.id, agent.limited_until)
            for agent in self._engine.agents.all()
            if agent.limited_until and agent.limited_until > self.now
        ]
        rows = self._place_firings()
        for task_id, task in (changed | self._active).items():
            rows |= self._place(task_id, self._block_of(task) if task else None)
        self._sum_up()
        for row in sorted(rows):
            self.dataChanged.emit(self.index(row), self.index(row))
        self.refreshed.emit()
        self._next_minute.start(60_000 - self.now.second * 1000 - self.now.microsecond // 1000 + 20)
        # In a storm of events the calendar rests at least as long as it worked, leaving the loop to the engine.
        ended = monotonic()
        self._rested_at = ended + max(ended - began, _LEAST_REST_S)

    def _block_of(self, task: Task) -> Block | None:
        return block_of(task, self._slots.get(task.id), self.now) if self._shows(task) else None

    def _place_firings(self) -> set[int]:
        if self._firings is None and self.days:
            self._firings = self._engine.schedules.firings_between(self._midnights[0], self._midnights[-1])
        blocks: dict[str, Block | None] = {
            key: None for key, (old, _) in self._placed.items() if old.schedule_id
        }
        for firing in self._firings or ():
            if self._project_id in (None, firing.project_id):
                blocks[firing.id] = firing_block(firing, self._slots.get(firing.id))
        return {row for block_id, block in blocks.items() for row in self._place(block_id, block)}

    def _place(self, block_id: str, block: Block | None) -> set[int]:
        """Moves a block to where it now belongs, or away if it is None, and gives the rows that changed."""
        old_block, old_rows = self._placed.get(block_id, (None, range(0)))
        # A running block is never the same twice: its fill and its running time follow the clock.
        if block == old_block and (block is None or block.footing is not Footing.RUNNING):
            return set()
        for row in old_rows:
            del self._rows[row][block_id]
        self._placed.pop(block_id, None)
        if block is None or not self.days:
            return set(old_rows)
        return {*old_rows, *self._enter(block)}

    def _enter(self, block: Block) -> range:
        """Puts a block in the row of each day that it touches. One that ends at midnight stops there."""
        first = bisect_right(self._midnights, block.start) - 1
        stop = max(bisect_left(self._midnights, block.end), first + 1)
        rows = range(max(first, 0), min(stop, len(self.days)))
        for row in rows:
            self._rows[row][block.id] = block
            self._placed[block.id] = block, rows
        return rows

    def _shows(self, task: Task) -> bool:
        return self._project_id is None or task.project_id == self._project_id

    def _sum_up(self) -> None:
        self.backlog = sorted(
            (task for task in self._active.values() if in_backlog(task) and self._shows(task)),
            key=lambda task: task.created_at,
        )
        # Projects share the agents, so the outlook is that of the whole queue, whatever the filter.
        tasks = self._active.values()
        queued = [task for task in tasks if task.status is Status.QUEUED and not task.hold]
        stuck = tuple(task.id for task in queued if task.id not in self._slots)
        self.outlook = Outlook(
            running=sum(task.status is Status.RUNNING for task in tasks),
            queued=len(queued) - len(stuck),
            stuck=stuck,
            needing_you=waiting_count(self._engine.store),
            finish=self._finish,
            cost_today=self._engine.stats.cost_today(),
        )
