"""What each running agent is doing: its latest tool call, told no faster than it can be read."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from agentcal_desktop.domain.logs import Kind
from agentcal_desktop.models.feed import Feed

if TYPE_CHECKING:
    from agentcal_desktop.services.engine import Engine

PACE_MS = 1000
TAIL_LINES = 40


class CurrentToolCalls(QObject):
    changed = Signal(str)  # a task id

    def __init__(self, engine: "Engine", feed: Feed, parent: QObject) -> None:
        super().__init__(parent)
        self._logs = engine.logs
        self._known: dict[str, str] = {}  # only for tasks that were asked about
        self._grown: set[str] = set()
        self._pace = QTimer(self, singleShot=True, interval=PACE_MS)
        self._pace.timeout.connect(self._catch_up)
        feed.log_grew.connect(self._note_growth)

    def of(self, task_id: str) -> str:
        if task_id not in self._known:
            self._known[task_id] = self._read(task_id)
        return self._known[task_id]

    def forget(self, task_id: str) -> None:
        self._known.pop(task_id, None)

    def _note_growth(self, task_id: str) -> None:
        if task_id in self._known:
            self._grown.add(task_id)
            if not self._pace.isActive():
                self._pace.start()

    def _catch_up(self) -> None:
        grown, self._grown = self._grown, set()
        for task_id in grown.intersection(self._known):
            # Long output pushes its call out of the tail; the call is then still the latest.
            if (doing := self._read(task_id)) and doing != self._known[task_id]:
                self._known[task_id] = doing
                self.changed.emit(task_id)

    def _read(self, task_id: str) -> str:
        tail = self._logs.read(task_id, max(0, self._logs.count(task_id) - TAIL_LINES), TAIL_LINES)
        calls = (line.message for line in reversed(tail) if line.kind == Kind.TOOL)
        return next(calls, "")[:80].strip().partition("\n")[0]
