"""The queue's counts and the machine's memory, read again after each change."""

from PySide6.QtCore import QObject, QTimer, Signal

from agentcal_desktop.domain.records import SystemStatus
from agentcal_desktop.models.feed import Feed
from agentcal_desktop.models.jobs import Jobs, Loader
from agentcal_desktop.services.backend.backend import Backend


class StatusModel(QObject):
    changed = Signal()

    def __init__(self, backend: Backend, feed: Feed, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._backend = backend
        self.now: SystemStatus | None = None  # None until the first reading
        self.waiting_count = 0  # open inbox items, and unseen failures
        self.review_count = 0  # results that await a decision
        self._load = Loader(jobs, self)
        self._soon = QTimer(self, singleShot=True, interval=20)  # a burst of commits costs one reading
        self._soon.timeout.connect(self.refresh)
        feed.committed.connect(self._refresh_soon)
        self.refresh()

    def refresh(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        backend = self._backend
        self.now, self.waiting_count = await backend.stats.status(), await backend.inbox.waiting_count()
        self.review_count = await backend.review.count()
        self.changed.emit()

    def _refresh_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()
