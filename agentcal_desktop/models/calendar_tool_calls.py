"""The latest tool call of each running agent, changing no faster than it can be read."""

from PySide6.QtCore import QObject, QTimer, Signal

from agentcal_desktop.models.feed import Feed
from agentcal_desktop.models.jobs import Jobs, Loader
from agentcal_desktop.services.backend.logs import LogsArea

PACE_MS = 1000


class CurrentToolCalls(QObject):
    changed = Signal(str)  # a task id

    def __init__(self, logs: LogsArea, feed: Feed, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._logs, self._load = logs, Loader(jobs, self)
        self._known: dict[str, str] = {}  # only for tasks that were asked about
        self._unread: set[str] = set()
        self._pace = QTimer(self, singleShot=True, interval=PACE_MS)
        self._pace.timeout.connect(lambda: self._load(self._catch_up))
        feed.log_grew.connect(self._note_growth)

    def of(self, task_id: str) -> str:
        """Empty until the call has been read, which `changed` announces."""
        if task_id not in self._known:
            self._known[task_id] = ""
            self._unread.add(task_id)
            self._load(self._catch_up)
        return self._known[task_id]

    def forget(self, task_id: str) -> None:
        self._known.pop(task_id, None)

    def _note_growth(self, task_id: str) -> None:
        if task_id in self._known:
            self._unread.add(task_id)
            if not self._pace.isActive():
                self._pace.start()

    async def _catch_up(self) -> None:
        unread, self._unread = self._unread, set()
        for task_id in unread.intersection(self._known):
            call = await self._logs.latest_tool_call(task_id)
            # Long output pushes its call out of the tail; the call is then still the latest.
            if call and task_id in self._known and call != self._known[task_id]:
                self._known[task_id] = call
                self.changed.emit(task_id)
