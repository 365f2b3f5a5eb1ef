"""The box in which the person asks a result's agent for changes."""

from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.contests import Attempt
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.diff.view import ChangesView
from agentcal_desktop.views.widgets.buttons import Button, Segmented
from agentcal_desktop.views.widgets.growing import GrowingInput
from agentcal_desktop.views.widgets.labels import ElidedLabel
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row


class ChangeRequest(QWidget):
    """Its text is the task's unsent message, so it is kept when the box closes and shows in the task's panel."""

    sent = Signal(str)  # the task's id
    closed = Signal()

    def __init__(self, context: Context, changes: ChangesView) -> None:
        super().__init__()
        self._context, self._changes, self._task_id = context, changes, ""
        self.message = GrowingInput(
            self.tr("Message to the agent"), self.tr("What should change?"), most_lines=8
        )
        self.message.document().setDocumentMargin(8)
        self._attempt: Attempt | None = None  # of a contest: the one whose diff is shown
        self.hint = ElidedLabel(role="small")
        self.audience = Segmented({"one": "", "all": self.tr("To all attempts")}, self.tr("Who hears it"))
        cancel = Button(self.tr("Cancel"), "ghost")
        send = Button(self.tr("Send"), "primary", icon="send", theme=context.theme)
        self.setLayout(column(self.audience, self.message, row(self.hint, STRETCH, cancel, send), spacing=6))
        self.message.textChanged.connect(self._keep)
        self.message.submitted.connect(self._send)
        send.clicked.connect(self._send)
        cancel.clicked.connect(self.closed)
        self.audience.changed.connect(self._explain)
        self.audience.changed.connect(lambda: self.message.setFocus())
        context.unsent.comments_saved.connect(self._explain)
        self.hide()

    def open_for(self, task_id: str, changes: ChangesView, attempt: Attempt | None = None) -> None:
        self._task_id, self._changes = task_id, changes
        self.audience.set_value("one")
        self.message.set_text(self._context.unsent.message(task_id).text)
        self.message.moveCursor(self.message.textCursor().MoveOperation.End)
        self.aim_at(attempt)
        self.show()
        self.message.setFocus()

    def aim_at(self, attempt: Attempt | None) -> None:
        self._attempt = attempt
        self.audience.setVisible(attempt is not None)
        if attempt:
            self.audience.buttons["one"].setText(self.tr("To attempt {number}").format(number=attempt.number))
        self._explain()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._changes.hide_outbox(not self.isHidden())
        if isinstance(event, QKeyEvent):  # no key that is pressed in here may reach the page and decide
            if event.key() == Qt.Key.Key_Escape and event.type() is QEvent.Type.KeyPress:
                self.closed.emit()
            if event.key() == Qt.Key.Key_Escape or event.text().isalpha():
                event.accept()
                return True
        return super().event(event)

    def _explain(self) -> None:
        count = len(self._changes.drafts.written())
        if self.audience.value() == "all":
            kept = self.tr("Every attempt runs again. Your comments stay here, unsent.")
            self.hint.setText(kept if count else self.tr("Every attempt runs again."))
            return
        many = self.tr("Your {count} comments on the diff go with it.").format(count=count)
        one = self.tr("Your comment on the diff goes with it.")
        self.hint.setText(
            many if count > 1 else one if count else self.tr("Enter sends. Shift+Enter starts a new line.")
        )

    def _keep(self) -> None:
        unsent = self._context.unsent
        unsent.keep_message(self._task_id, replace(unsent.message(self._task_id), text=self.message.text()))

    def _send(self) -> None:
        task_id, text, context = self._task_id, self.message.text(), self._context
        is_for_all = self.audience.value() == "all"
        hearer_id = self._attempt.task.id if self._attempt and not is_for_all else task_id
        has_comments = not is_for_all and bool(self._changes.drafts.written())
        if task_id in context.unsent.sending or not (text.strip() or has_comments):
            return
        context.unsent.sending.add(task_id)
        sending = (
            self._changes.send_comments(text)
            if has_comments
            else context.backend.tasks.revise(hearer_id, text)
        )

        async def deliver() -> None:
            try:
                await sending
            finally:
                context.unsent.sending.discard(task_id)
            context.unsent.note_sent(task_id, text)
            if isValid(self):
                self.sent.emit(task_id)

        context.launch(deliver())
