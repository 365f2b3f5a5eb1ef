"""How a task ended, and what it is waiting to be told."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame

from agentcal_desktop.domain.records import InboxItem, Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.editor.editor import MarkdownEditor
from agentcal_desktop.views.task_panel.parts import PlainText, copy_text
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.inputs import LineInput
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
        error = task.error if task.status is not Status.RUNNING else None
        text = error or (task.result if settled else None) or ""
        self.setVisible(bool(text))
        if not error:
            tone, icon, heading = "completed", "circle-check", self.tr("Result")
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


class ApprovalCard(QFrame):
    """The oldest open inbox item of the task. The next takes its place once it is answered."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._item: InboxItem | None = None
        self._count = Label(role="small")
        self.request = PlainText(self.tr("Request"), 6)
        self.request.setFont(context.theme.mono(12))
        self.comment = LineInput(self.tr("Comment"), self.tr("Comment (optional)"))
        self._approve, reject = Button(self.tr("Approve"), "primary"), Button(self.tr("Reject"))
        self._approve.clicked.connect(partial(self._answer, "approve"))
        reject.clicked.connect(partial(self._answer, "reject"))
        for each in (self._approve, reject):
            each.installEventFilter(self)
        mark = IconLabel(context.theme, "hand", "needs_you", 14)
        top = row(mark, Label(self.tr("Waiting for your approval"), "strong"), STRETCH, self._count)
        self.setLayout(
            column(top, self.request, row(self.comment, self._approve, reject), margins=(12, 10, 12, 12))
        )

    def show_items(self, items: list[InboxItem]) -> None:
        item = min(items, key=lambda item: item.created_at, default=None)
        if item and (self._item is None or item.id != self._item.id):
            self.request.set_text(item.text)
            self.comment.clear()
        self._item = item
        self._count.say(self.tr("1 of {count}").format(count=len(items)) if len(items) > 1 else None)
        self.setVisible(item is not None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The second half of a double click would answer the next request unread.
        return event.type() == QEvent.Type.MouseButtonDblClick

    def _answer(self, answer: str, _checked: bool = False) -> None:
        if item := self._item:
            comment = self.comment.text().strip() or None
            self._context.attempt(lambda: self._context.engine.inbox.answer(item.id, answer, comment))
