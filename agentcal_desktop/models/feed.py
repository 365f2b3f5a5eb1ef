"""The engine's events as Qt signals, one of each kind for a commit."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.events import LiveEvent

if TYPE_CHECKING:
    from agentcal_desktop.domain.records import Task
    from agentcal_desktop.services.engine import Engine


class Feed(QObject):
    tasks_changed = Signal(object)  # list[Task], each as it now is
    task_deleted = Signal(str)
    agents_changed = Signal()
    projects_changed = Signal()
    inbox_changed = Signal()
    config_changed = Signal()
    committed = Signal(object)  # list[Event]
    log_grew = Signal(str, int)  # task id, number of lines
    problem = Signal(str)

    def __init__(self, engine: "Engine", parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._engine = engine
        self._names: dict[str, str] = {}
        self._subscriptions = [
            engine.subscribe(self._announce),
            engine.subscribe_problems(lambda text: self.problem.emit(text)),
            engine.logs.subscribe(lambda task_id, count: self.log_grew.emit(task_id, count)),
        ]

    def close(self) -> None:
        while self._subscriptions:
            self._subscriptions.pop()()

    def agent_name(self, agent_id: str | None) -> str:
        """Empty for no agent."""
        return self._name(agent_id, is_agent=True)

    def project_name(self, project_id: str | None) -> str:
        """Empty for no project."""
        return self._name(project_id, is_agent=False)

    def _name(self, record_id: str | None, *, is_agent: bool) -> str:
        if record_id is None:
            return ""
        if record_id not in self._names:
            records = self._engine.agents if is_agent else self._engine.projects
            try:
                self._names[record_id] = records.get(record_id).name
            except NotFound:
                return ""
        return self._names[record_id]

    def _announce(self, events: list[LiveEvent]) -> None:
        changed: dict[str, Task] = {}
        deleted: list[str] = []
        subjects = set()
        for event in events:
            subject = event.event.partition(":")[0]
            subjects.add(subject)
            if event.event == "task:deleted":
                deleted.append(event.data["task"].id)
                changed.pop(deleted[-1], None)
            elif subject == "task":
                changed[event.data["task"].id] = event.data["task"]
            elif subject in ("agent", "project"):
                self._names[event.data[subject].id] = event.data[subject].name
        if changed:
            self.tasks_changed.emit(list(changed.values()))
        for task_id in deleted:
            self.task_deleted.emit(task_id)
        for subject, signal in (
            ("agent", self.agents_changed),
            ("project", self.projects_changed),
            ("inbox", self.inbox_changed),
            ("config", self.config_changed),
        ):
            if subject in subjects:
                signal.emit()
        self.committed.emit(events)
