"""The engine's events as Qt signals, one of each kind for a commit."""

from PySide6.QtCore import QObject, Signal

from agentcal_desktop.domain.events import (
    AgentEvent,
    ConfigUpdated,
    InboxEvent,
    LiveEvent,
    ProjectEvent,
    TaskDeleted,
    TaskEvent,
    any_of,
)
from agentcal_desktop.domain.records import Task
from agentcal_desktop.services.backend.backend import Backend


class Feed(QObject):
    tasks_changed = Signal(object)  # list[Task], each as it now is
    task_deleted = Signal(str)
    agents_changed = Signal()
    projects_changed = Signal()
    inbox_changed = Signal()
    config_changed = Signal()
    committed = Signal(object)  # list[LiveEvent]
    log_grew = Signal(str, int)  # task id, number of lines
    problem = Signal(object)  # a message of the engine's

    def __init__(self, backend: Backend, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._cached = backend.cached
        self._subscriptions = backend.subscribe(
            self._announce,
            lambda task_id, count: self.log_grew.emit(task_id, count),
            lambda text: self.problem.emit(text),
        )

    def close(self) -> None:
        while self._subscriptions:
            self._subscriptions.pop()()

    def agent_name(self, agent_id: str | None) -> str:
        """Empty for no agent."""
        return agent.name if (agent := self._cached.agent(agent_id)) else ""

    def project_name(self, project_id: str | None) -> str:
        """Empty for no project."""
        return project.name if (project := self._cached.project(project_id)) else ""

    def _announce(self, events: list[LiveEvent]) -> None:
        changed: dict[str, Task] = {}
        deleted: list[str] = []
        for event in events:
            match event.payload:
                case TaskDeleted(task):
                    deleted.append(task.id)
                    changed.pop(task.id, None)
                case TaskEvent(task):
                    changed[task.id] = task
        if changed:
            self.tasks_changed.emit(list(changed.values()))
        for task_id in deleted:
            self.task_deleted.emit(task_id)
        for family, signal in (
            (AgentEvent, self.agents_changed),
            (ProjectEvent, self.projects_changed),
            (InboxEvent, self.inbox_changed),
            (ConfigUpdated, self.config_changed),
        ):
            if any_of(events, family):
                signal.emit()
        self.committed.emit(events)
