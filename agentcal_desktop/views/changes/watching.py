"""When a finished task's diff may have changed although the task itself has not."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.events import LiveEvent, TaskDeleted, TaskEvent
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views.context import Context

_MOVING = frozenset({"status", "landing", "landing_reason", "head_commit", "title"})


class RepositoryWatch(QObject):
    """Refreshes when other work in the project moves, and when the person comes back, perhaps from a terminal."""

    def __init__(
        self, context: Context, page: QWidget, refresher: Refresher, project_id: Callable[[], str | None]
    ) -> None:
        super().__init__(page)
        self._refresher, self._project_id = refresher, project_id
        page.installEventFilter(self)
        context.feed.committed.connect(self._hear)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.WindowActivate:
            self._refresher.soon()
        return False

    def _hear(self, events: list[LiveEvent]) -> None:
        project_id = self._project_id()
        for event in events:
            match event.payload:
                case TaskEvent(task) if task.branch and task.project_id == project_id:
                    if isinstance(event.payload, TaskDeleted) or not _MOVING.isdisjoint(event.changes):
                        self._refresher.soon()
