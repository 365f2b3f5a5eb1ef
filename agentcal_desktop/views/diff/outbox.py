"""The bar that counts the draft comments, and sends them to the agent."""

from collections.abc import Coroutine
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from agentcal_desktop.models.diff_drafts import Draft, Drafts, comments_input
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.diff.lines import Lines
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.layouts import STRETCH, row


class Outbox(QWidget):
    draft_chosen = Signal(object)

    def __init__(self, context: Context, drafts: Drafts, lines: Lines) -> None:
        super().__init__()
        self._context, self._drafts, self._lines = context, drafts, lines
        self._visited, self._is_away = -1, False
        self._comments = Button("", "ghost", icon="message-square", theme=context.theme)
        self._comments.setToolTip(self.tr("Go to the next comment"))
        discard = Button(self.tr("Delete comments"), "ghost")
        send = Button(self.tr("Send to the agent"), icon="send", theme=context.theme)
        self.setLayout(row(self._comments, STRETCH, discard, send))
        self._comments.clicked.connect(self._next_comment)
        discard.clicked.connect(lambda: lines.discard(list(drafts.all)))
        send.clicked.connect(self._send_once)
        drafts.changed.connect(self._count)
        drafts.saved.connect(context.unsent.comments_saved)
        context.unsent.comments_saved.connect(self._reread)
        context.feed.task_deleted.connect(drafts.forget)
        self.hide()

    def send(self, message: str = "") -> Coroutine[Any, Any, None]:
        """Takes the task and its comments as they are now, whenever the result is awaited."""
        return self._send(
            self._drafts.task_id or "", [replace(one) for one in self._drafts.written()], message
        )

    def set_away(self, is_away: bool) -> None:
        self._is_away = is_away
        self._count()

    def _send_once(self) -> None:
        sending = self._context.unsent.sending
        if (task_id := self._drafts.task_id) and task_id not in sending:
            sending.add(task_id)
            self._context.launch(self.send()).add_done_callback(lambda _: sending.discard(task_id))

    async def _send(self, task_id: str, drafts: list[Draft], message: str) -> None:
        await self._context.backend.changes.send_comments(task_id, comments_input(drafts, message))
        if isValid(self):
            self._drafts.remove_sent(task_id, drafts)
            self._lines.show_notes()
            self._context.toast(self.tr("Your comments were sent to the agent"))

    def _reread(self, task_id: str | None) -> None:
        if task_id == self._drafts.task_id and self._drafts.reread():
            self._lines.show_notes()

    def _count(self) -> None:
        count = len(self._drafts.written())
        self.setVisible(count > 0 and not self._is_away)
        many = self.tr("{count} comments").format(count=count)
        self._comments.setText(self.tr("1 comment") if count == 1 else many)

    def _next_comment(self) -> None:
        written = self._drafts.written()
        self._visited = (self._visited + 1) % len(written)
        self.draft_chosen.emit(written[self._visited])
