"""The foot of the panel: what can be done to the task now, and redirects on their way."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.records import Message, Task
from agentcal_desktop.domain.states import (
    READ_ONLY_KINDS,
    MessageMode,
    MessageStatus,
    Phase,
    Status,
    TaskKind,
)
from agentcal_desktop.views.clipboard import copy_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.task_panel.modes import ModeButton, author_name, mode_name
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.dialogs import confirm
from agentcal_desktop.views.widgets.growing import GrowingInput
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label, Pill
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, clear, column, row

SHOWN_MESSAGES = 3
FINISHED = (Status.COMPLETED, Status.FAILED, Status.PR_OPEN)


def delivery_name(delivery: MessageStatus) -> str:
    return {
        MessageStatus.PENDING: QCoreApplication.translate("Actions", "Sending"),
        MessageStatus.DELIVERED: QCoreApplication.translate("Actions", "Delivered"),
        MessageStatus.UNDELIVERED: QCoreApplication.translate("Actions", "Not delivered"),
    }[delivery]


class Actions(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._task: Task | None = None
        self._drafts: dict[str, str] = {}
        self._killing: set[str] = set()
        self._revising = False
        self._messages: list[Message] = []
        self._outbox = column(spacing=2)
        self._outbox_box = boxed(self._outbox)
        self._outbox_box.hide()

        self.message = GrowingInput(
            self.tr("Message to the agent"), self.tr("Tell the agent something…"), most_lines=6
        )
        self.message.setToolTip(self.tr("Enter sends. Shift+Enter starts a new line."))
        self.message.document().setDocumentMargin(3)
        self.message.submitted.connect(self._redirect)
        self.message.textChanged.connect(self._offer)
        self.mode = ModeButton(context.theme)
        self.mode.changed.connect(self._offer)
        self._revise = self._button(self.tr("Revise"), "plain", self._toggle_revising)
        self._send = self._button(self.tr("Redirect"), "primary", self._redirect)
        self._kill = self._button(self.tr("Kill"), "danger", self.kill)
        self._spawn = self._button(self.tr("Spawn"), "primary", self._spawn_now, "play")
        self._retry = self._button(self.tr("Retry"), "primary", self._retry_now, "rotate-ccw")
        self._restore = self._button(self.tr("Restore"), "primary", self._restore_now, "archive-restore")
        edit = self._button(self.tr("Edit"), "plain", self.edit)
        self._archive = self._button(self.tr("Archive"), "plain", self._archive_now)
        delete = self._button(self.tr("Delete"), "ghost", self.delete)
        self._speaking = boxed(line := row(self.message))
        for button in (self.mode, self._send, self._kill):
            line.addWidget(button, alignment=Qt.AlignmentFlag.AlignBottom)
        self._resting = boxed(
            row(self._spawn, self._retry, self._restore, self._revise, edit, self._archive, STRETCH, delete)
        )
        self.setLayout(column(self._outbox_box, self._speaking, self._resting))

    def _button(self, text: str, kind: str, act: Callable[[], None], icon: str | None = None) -> Button:
        button = Button(text, kind, icon=icon, theme=self._context.theme)
        button.clicked.connect(act)
        button.installEventFilter(self)
        return button

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A click changes the buttons, so the second half of a double click would press another one.
        return event.type() == QEvent.Type.MouseButtonDblClick

    def show_task(self, task: Task) -> None:
        before, self._task = self._task, task
        if before is None or before.id != task.id:
            if before:
                self._drafts[before.id] = self.message.text()
            self.message.set_text(self._drafts.pop(task.id, ""))
            self._revising = False
            self.mode.set_mode(MessageMode.NOW)
        self._offer()
        self.show_messages()

    def _offer(self) -> None:
        if (task := self._task) is None:
            return
        status, running = task.status, task.status is Status.RUNNING
        revisable = status in FINISHED and task.kind not in (TaskKind.SWARM, *READ_ONLY_KINDS)
        self._revising &= revisable
        listening, has_stages = running or self._revising, running and task.phase is Phase.STAGES
        self._speaking.setVisible(
            listening or not self.message.document().isEmpty()
        )  # typing outlives the run
        self._send.setEnabled(listening)
        self._word_message(has_stages)
        self._revise.setVisible(revisable)
        self.mode.setVisible(running and not has_stages and task.kind is not TaskKind.SWARM)
        self._kill.setVisible(running and not has_stages)  # the Stages tab has Cancel
        self._kill.setEnabled(task.id not in self._killing)
        self._resting.setVisible(not running)
        self._spawn.setVisible(status is Status.QUEUED)
        self._retry.setVisible(status in (Status.FAILED, Status.COMPLETED))
        self._retry.set_kind("primary" if status is Status.FAILED else "plain")
        self._restore.setVisible(status is Status.ARCHIVED)
        self._archive.setVisible(status is not Status.ARCHIVED)

    def _word_message(self, has_stages: bool) -> None:
        action, invitation = self.tr("Redirect"), self.tr("Tell the agent something…")
        if self._revising:
            action, invitation = self.tr("Send"), self.tr("What should change?")
        elif has_stages:
            action, invitation = self.tr("Add to the brief"), self.tr("Add a requirement…")
        elif self.mode.mode is not MessageMode.NOW:
            invitation = f"{mode_name(self.mode.mode)}…"
        self._send.setText(action)
        self.message.setPlaceholderText(invitation)

    def _toggle_revising(self) -> None:
        self._revising = not self._revising
        self._offer()
        if self._revising:
            self.message.setFocus()

    def show_messages(self) -> None:
        """Those not yet delivered, and those of the last run that never were. The log shows the rest."""
        if (task := self._task) is None:
            return
        tasks = self._context.engine.tasks
        messages = [each for each in tasks.messages(task.id) if each.delivery is not MessageStatus.DELIVERED]
        if messages and (last_start := max((run.started_at for run in tasks.runs(task.id)), default=None)):
            messages = [
                m for m in messages if m.delivery is MessageStatus.PENDING or m.created_at >= last_start
            ]
        if messages == self._messages:
            return
        self._messages, theme = messages, self._context.theme
        clear(self._outbox)
        self._outbox_box.setVisible(bool(messages))
        for message in messages[-SHOWN_MESSAGES:]:
            look = ("queued", "clock") if message.delivery is MessageStatus.PENDING else ("failed", "x")
            copy = IconButton(theme, "copy", self.tr("Copy message"), size=24)
            copy.clicked.connect(partial(self._copy, message.text))
            text = ElidedLabel(message.text[:1000], "muted")
            state = Pill(theme, delivery_name(message.delivery), *look)
            state.setToolTip(mode_name(message.mode))
            self._outbox.addLayout(row(state, Label(author_name(message.author)), text, STRETCH, copy))

    def _copy(self, text: str, _checked: bool = False) -> None:
        copy_text(self._context, text)

    def _do(self, verb: Callable[[str], Task]) -> Task | None:
        return self._context.attempt(partial(verb, self._task.id)) if self._task else None

    def _redirect(self) -> None:
        text, tasks = self.message.text(), self._context.engine.tasks
        send = tasks.revise if self._revising else partial(tasks.redirect, mode=self.mode.mode)
        if not text.strip():
            self.message.setFocus()
        elif self._do(lambda task_id: send(task_id, text)):
            self.message.set_text("")

    def _spawn_now(self) -> None:
        task = self._do(self._context.engine.tasks.spawn)
        if task and task.waiting:
            self._context.toast(
                self.tr("It cannot start yet. {reason}").format(reason=translated(task.waiting.detail))
            )

    def _retry_now(self) -> None:
        self._do(self._context.engine.tasks.retry)

    def _restore_now(self) -> None:
        self._do(self._context.engine.tasks.restore)

    def _archive_now(self) -> None:
        tasks = self._context.engine.tasks
        if task := self._do(tasks.archive):
            self._context.toast(
                self.tr("Task archived"), undo=partial(self._context.backend.tasks.restore, task.id)
            )

    def edit(self) -> None:
        if self._task:
            self._context.edit_task(self._task.id)

    def kill(self) -> None:
        if self._task:
            self._killing.add(self._task.id)
            self._offer()
            self._context.launch(self._kill_now(self._task.id))

    async def _kill_now(self, task_id: str) -> None:
        try:
            await self._context.engine.tasks.kill(task_id)
        finally:
            self._killing.discard(task_id)
            if isValid(self):
                self._offer()

    def delete(self) -> None:
        if task := self._task:
            context = self._context
            text = self.tr(
                "“{title}” will be deleted with its log and history. This cannot be undone. "
                "Work that is not merged is kept."
            ).format(title=task.title)
            confirm(
                self,
                self.tr("Delete this task?"),
                text,
                self.tr("Delete"),
                lambda: context.launch(context.engine.tasks.delete(task.id)),
            )
