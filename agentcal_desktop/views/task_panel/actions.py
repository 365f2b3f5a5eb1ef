"""The foot of the panel: what can be done to the task now, and redirects on their way."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.actions import Action
from agentcal_desktop.domain.records import Message, Task
from agentcal_desktop.domain.states import (
    MessageMode,
    MessageStatus,
    Phase,
    Status,
)
from agentcal_desktop.models.unsent import UnsentMessage
from agentcal_desktop.views.clipboard import copy_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.task_actions import TaskAction, offers_revision, perform, task_actions
from agentcal_desktop.views.task_panel.modes import ModeButton, author_name, mode_name
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.growing import GrowingInput
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label, Pill
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, clear, column, row

SHOWN_MESSAGES = 3

# The kind of each action's button. All actions are in the panel's menu too.
_BUTTONS = {
    Action.SPAWN: "primary",
    Action.RETRY: "primary",
    Action.RESTORE: "primary",
    Action.KILL: "danger",
    Action.ARCHIVE: "plain",
    Action.DELETE: "ghost",
}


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
        self._unsent = context.unsent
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
        actions = task_actions()
        self._buttons = buttons = {
            key: self._action_button(actions[key], kind) for key, kind in _BUTTONS.items()
        }
        leading = [buttons[key] for key, kind in _BUTTONS.items() if kind == "primary"]
        edit = self._button(self.tr("Edit"), "plain", self.edit)
        self._speaking = boxed(line := row(self.message))
        for button in (self.mode, self._send, buttons[Action.KILL]):
            line.addWidget(button, alignment=Qt.AlignmentFlag.AlignBottom)
        self._resting = boxed(
            row(*leading, self._revise, edit, buttons[Action.ARCHIVE], STRETCH, buttons[Action.DELETE])
        )
        self.setLayout(column(self._outbox_box, self._speaking, self._resting))
        self._unsent.message_sent.connect(self._show_rest)

    def _button(self, text: str, kind: str, act: Callable[[], None], icon: str | None = None) -> Button:
        button = Button(text, kind, icon=icon, theme=self._context.theme)
        button.clicked.connect(act)
        button.installEventFilter(self)
        return button

    def _action_button(self, action: TaskAction, kind: str) -> Button:
        def act() -> None:
            if self._task:
                perform(self._context, self, action, self._task, in_panel=True)

        return self._button(action.title, kind, act, action.icon if kind == "primary" else None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A click changes the buttons, so the second half of a double click would press another one.
        return event.type() == QEvent.Type.MouseButtonDblClick

    def show_task(self, task: Task, outbox: list[Message]) -> None:
        before, self._task = self._task, task
        if before is None or before.id != task.id:
            draft = self._unsent.message(task.id)
            self._revising = draft.is_revision
            self.message.set_text(draft.text)
            self.mode.set_mode(draft.mode)
        self._offer()
        self._show_outbox(outbox)

    def _offer(self) -> None:
        if (task := self._task) is None:
            return
        running = task.status is Status.RUNNING
        revisable = offers_revision(task)
        self._revising &= revisable
        self._unsent.keep_message(task.id, UnsentMessage(self.message.text(), self.mode.mode, self._revising))
        has_stages = running and task.phase is Phase.STAGES
        is_typed_in = not self.message.document().isEmpty()  # typing outlives the run
        self._speaking.setVisible(running or self._revising or is_typed_in)
        self._send.setEnabled(self._revising or Action.REDIRECT in task.actions)
        self._word_message(has_stages)
        self._revise.setVisible(revisable)
        self.mode.setVisible(running and not has_stages and not task.kind.is_external)
        self._resting.setVisible(not running)
        for action, button in self._buttons.items():
            button.setVisible(action in task.actions)
        if has_stages or not running:  # the Stages tab has Cancel, and the menu kills a queued task
            self._buttons[Action.KILL].hide()
        self._buttons[Action.RETRY].set_kind("primary" if task.status is Status.FAILED else "plain")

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

    def start_writing(self, *, revision: bool) -> None:
        self._revising = revision
        self._offer()
        self.message.setFocus()

    def _toggle_revising(self) -> None:
        self._revising = not self._revising
        self._offer()
        if self._revising:
            self.message.setFocus()

    def _show_outbox(self, messages: list[Message]) -> None:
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

    def _redirect(self) -> None:
        if not (text := self.message.text()).strip():
            self.message.setFocus()
        elif (task := self._task) and task.id not in self._unsent.sending:
            self._unsent.sending.add(task.id)
            self._context.launch(self._deliver(task.id, text, None if self._revising else self.mode.mode))

    async def _deliver(self, task_id: str, text: str, mode: MessageMode | None) -> None:
        """With no `mode`, as a revision. The text leaves the box only once the engine has taken it."""
        tasks = self._context.backend.tasks
        try:
            await (tasks.redirect(task_id, text, mode) if mode else tasks.revise(task_id, text))
        finally:
            self._unsent.sending.discard(task_id)
        self._unsent.note_sent(task_id, text)

    def _show_rest(self, task_id: str) -> None:
        rest = self._unsent.message(task_id).text
        if self._task and self._task.id == task_id and rest != self.message.text():
            self.message.set_text(rest)

    def edit(self) -> None:
        if self._task:
            self._context.edit_task(self._task.id)
