"""The task panel's Attempts tab. Few tasks are contests, so its view is built for the first that is."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.diffs import Diff
from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.domain.records import Task
from agentcal_desktop.views.contest.bar import PickBar
from agentcal_desktop.views.contest.view import ContestView
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import OneClickButton
from agentcal_desktop.views.widgets.layouts import column


class AttemptsTab(QWidget):
    chosen_changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._contest: Task | None = None
        self.view: ContestView | None = None
        self.seen: Diff | None = None  # of the task's own work, as it was last shown here
        self._holder = column()
        self.setLayout(self._holder)

    @property
    def shows_unpicked(self) -> bool:
        """Whether the diff is of other work than the task's result."""
        picked_id, chosen = self._contest and self._contest.picked_id, self.view and self.view.chosen
        return bool(picked_id and chosen and chosen.task.id != picked_id)

    def suit(self, task: Task) -> None:
        before, self._contest = self._contest, task if task.kind.has_attempts else None
        if not (before and task.landing and (before.id, before.picked_id) == (task.id, task.picked_id)):
            self.seen = None
        if self._contest and self.view is None:
            self._build()
        self._offer()

    def show_task(self, task_id: str | None) -> None:
        if self.view:
            self.view.show_task(task_id if self._contest and task_id == self._contest.id else None)

    def forget_diff(self) -> None:
        self.seen = None

    def _build(self) -> None:
        self.view = view = ContestView(self._context)
        self._back = OneClickButton(self.tr("Back to your pick"), "ghost")
        self.bar = PickBar(self._context, view, self._back)
        self._holder.addWidget(view, 1)
        self._holder.addWidget(self.bar)
        self._back.clicked.connect(view.choose_picked)
        view.chosen_changed.connect(self._offer)
        view.changes.shown.connect(self._note_diff)

    def _offer(self) -> None:
        if self.view and (task := self._contest):
            is_open = task.started_at and not task.picked_id and task.landing is not Landing.DISCARDED
            self._back.setVisible(self.shows_unpicked)
            self.bar.setVisible(bool(is_open) or self.shows_unpicked)
        self.chosen_changed.emit()

    def _note_diff(self, task_id: str) -> None:
        if self.view and self._contest and task_id == self._contest.id:
            self.seen = self.view.changes.diff_seen()
