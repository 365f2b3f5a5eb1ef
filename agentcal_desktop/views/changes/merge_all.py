"""Merging all of a project's ready tasks: the question before, and the summary after."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.landing import CANCELLED, MergeReport
from agentcal_desktop.domain.records import Project, Task
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.task_state import checks_text, icon_of, tone_of
from agentcal_desktop.views.widgets.dialogs import Question
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row
from agentcal_desktop.views.widgets.scrolling import SnugScroll

_WIDTH, _TALLEST_LIST = 520, 320


@dataclass(frozen=True, slots=True)
class Batch:
    project: Project
    tasks: list[Task]  # in the order in which they would land
    commits: dict[str, str]  # the merge is refused for work that is no longer this


class MergeAll(QObject):
    changed = Signal()
    began = Signal(object)  # list[Batch]

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._widget = context, parent
        self.pending: set[str] = set()  # project ids
        self.tells_success = True  # false while a page shows each outcome itself

    def ask(self, batches: list[Batch]) -> None:
        count, project = sum(len(batch.tasks) for batch in batches), batches[0].project
        if len(batches) > 1:
            title = self.tr("Merge {count} tasks in {projects} projects?")
        else:
            title = (
                self.tr("Merge {count} tasks into {branch}?")
                if count > 1
                else self.tr("Merge into {branch}?")
            )
        text = (
            self.tr("They land in this order, once they have passed the check together.")
            if all(batch.project.check_command for batch in batches)
            else self.tr("They land in this order. The project has no check command, so nothing tests them.")
            if len(batches) == 1
            else self.tr(
                "They land in this order. Nothing tests the work of a project with no check command."
            )
        )
        title = title.format(count=count, projects=len(batches), branch=project.base_branch)
        question = Question(self._widget, title, text, self.tr("Merge all"))
        question.accepted.connect(partial(self._begin, batches))
        lines = []
        for batch in batches:
            if len(batches) > 1:
                lines.append(
                    row(ElidedLabel(f"{batch.project.name} · {batch.project.base_branch}", "section"))
                )
            lines += [self._line(one, icon_of(one), tone_of(one), self._state(one)) for one in batch.tasks]
        _open_with(question, lines)
        question.accept_button.setFocus()

    def _state(self, task: Task) -> str:
        return " · ".join(filter(None, (self.tr("Not read") if task.unseen else "", checks_text(task))))

    def _begin(self, batches: list[Batch]) -> None:
        for batch in batches:
            self.pending.add(batch.project.id)
            self._context.launch(self._merge(batch))
        self.changed.emit()
        self.began.emit(batches)

    async def _merge(self, batch: Batch) -> None:
        project, tasks = batch.project, {task.id: task for task in batch.tasks}
        try:
            report = await self._context.backend.changes.merge_all(project.id, list(tasks), batch.commits)
        finally:
            self.pending.discard(project.id)
            if isValid(self):
                self.changed.emit()
        if isValid(self):
            self._sum_up(project, tasks, report)

    def _sum_up(self, project: Project, tasks: dict[str, Task], report: MergeReport) -> None:
        """Only a refusal is worth interrupting for: the answer may come minutes later."""
        counts = {"merged": len(report.merged), "count": len(tasks), "branch": project.base_branch}
        refused = [one for one in report.refused if one.reason != CANCELLED]
        if not refused:
            if self.tells_success and not report.refused:
                self._context.toast(self.tr("All {count} tasks were merged into {branch}").format(**counts))
            return
        lines = [
            self._line(tasks[one.id], "circle-alert", "failed", self.tr("Not merged"), one.reason)
            for one in refused
        ]
        lines += [self._line(tasks[one], "git-merge", "running", self.tr("Merged")) for one in report.merged]
        title = self.tr("{merged} of {count} merged into {branch}").format(**counts)
        _open_with(
            Question(self._widget, title, self.tr("Work that was not merged stays on its branch.")), lines
        )

    def _line(self, task: Task, icon: str, tone: str, state: str, reason: str = "") -> QBoxLayout:
        mark = IconLabel(self._context.theme, icon, tone, 14)
        line = column(row(mark, ElidedLabel(task.title), STRETCH, Label(state, "small")), spacing=2)
        if sentence := translated(reason).partition("\n")[0]:
            why = Label(sentence[:500], "small", wrap=True, selectable=True)
            line.addLayout(row(why, margins=(22, 0, 0, 0)))
        return line


def _open_with(question: Question, lines: Iterable[QBoxLayout]) -> None:
    listing = SnugScroll(content := column(*lines, STRETCH, spacing=10, margins=(0, 2, 6, 2)))
    room = _WIDTH - 64
    wanted = (
        content.totalHeightForWidth(room) if content.hasHeightForWidth() else content.totalSizeHint().height()
    )
    listing.setFixedHeight(min(wanted, _TALLEST_LIST))
    listing.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    question.body.addWidget(listing)
    question.setMinimumWidth(_WIDTH)
    question.resize(_WIDTH, question.heightForWidth(_WIDTH))
    question.open()
