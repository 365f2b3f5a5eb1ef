"""The task panel's Attempts tab. Few tasks are contests, so its view is built for the first that is."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.records import Task
from agentcal_desktop.views.contest.view import ContestView
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.layouts import column


class AttemptsTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._contest_id: str | None = None
        self.view: ContestView | None = None
        self._holder = column()
        self.setLayout(self._holder)

    def suit(self, task: Task) -> None:
        self._contest_id = task.id if task.kind.has_attempts else None
        if self._contest_id and self.view is None:
            self.view = ContestView(self._context)
            self._holder.addWidget(self.view)

    def show_task(self, task_id: str | None) -> None:
        if self.view:
            self.view.show_task(task_id if task_id == self._contest_id else None)
