"""How a task ended."""

from PySide6.QtWidgets import QFrame

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.views import task_state
from agentcal_desktop.views.clipboard import copy_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.editor.editor import MarkdownEditor
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.buttons import IconButton
from agentcal_desktop.views.widgets.growing import PlainText
from agentcal_desktop.views.widgets.labels import IconLabel, Label, restyle
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row


class Notice(QFrame):
    """The error, or else the agent's final words."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.text = ""
        self._mark, self.heading = IconLabel(context.theme, "check", size=14), Label(role="strong")
        self._error, self._result = PlainText(self.tr("Error"), 8), MarkdownEditor(context.theme)
        self._result.setReadOnly(True)
        self._result.setAccessibleName(self.tr("Result"))
        self._result.setMaximumHeight(220)
        copy = IconButton(context.theme, "copy", self.tr("Copy this text"), size=24)
        copy.clicked.connect(self._copy)
        top = row(self._mark, self.heading, STRETCH, copy)
        self.setLayout(column(top, self._error, self._result, spacing=2, margins=(12, 6, 8, 10)))

    def show_task(self, task: Task) -> None:
        settled = task.status not in (Status.QUEUED, Status.RUNNING)
        error = translated(task.error) if task.status is not Status.RUNNING else None
        text = error or (task.result if settled else None) or ""
        self.setVisible(bool(text))
        if not error:
            tone, icon, heading = "completed", "circle-check", self.tr("Result")
        elif task_state.is_stopped(task):
            (tone, icon), heading = task_state.STOPPED_MARK, task_state.stopped_name()
        elif settled:
            tone, icon, heading = "failed", "circle-alert", self.tr("What went wrong")
        else:
            tone, icon, heading = "queued", "circle-alert", self.tr("The last attempt failed")
        if (text, heading) != (self.text, self.heading.text()):
            self.text = text
            (self._error.set_text if error else self._result.set_source)(text)
        restyle(self, "tone", tone)
        self._mark.set_icon(icon, tone)
        self.heading.setText(heading)
        self._error.setVisible(bool(error))
        self._result.setVisible(not error)

    def _copy(self) -> None:
        copy_text(self._context, self.text)
