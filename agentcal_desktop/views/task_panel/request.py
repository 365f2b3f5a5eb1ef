"""What a task is waiting to be told."""

from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame

from agentcal_desktop.domain.records import InboxItem
from agentcal_desktop.domain.states import ItemKind
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.task_panel.parts import GrowingInput, PlainText
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.inputs import LineInput
from agentcal_desktop.views.widgets.labels import IconLabel, Label, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, clear, column, row

ROW_WIDTH = 380  # what the narrowest panel leaves to a row of buttons
BUTTON_PADDING = 40
GAP = 6


def option_name(option: str) -> str:
    """A one-word option reads as a button's name; an agent's own phrase stays as it is."""
    known = {
        "approve": QCoreApplication.translate("RequestCard", "Approve"),
        "approve_for_task": QCoreApplication.translate("RequestCard", "Approve for this task"),
        "reject": QCoreApplication.translate("RequestCard", "Reject"),
    }
    is_word = option.isidentifier() and option.islower()
    return known.get(option) or (option.replace("_", " ").capitalize() if is_word else option)


class RequestCard(QFrame):
    """The oldest open inbox item of the task. The next takes its place once it is answered."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._item: InboxItem | None = None
        self._heading, self._count = Label(role="strong"), Label(role="small")
        self.request = PlainText(self.tr("Request"), 6)
        self.comment = LineInput(self.tr("Comment"), self.tr("Comment (optional)"))
        self.reply = GrowingInput(self.tr("Your answer"), self.tr("Type an answer…"), most_lines=4)
        self.reply.document().setDocumentMargin(3)
        self.reply.submitted.connect(self._send_reply)
        send = Button(self.tr("Answer"), "primary")
        send.clicked.connect(self._send_reply)
        send.installEventFilter(self)
        self._replying = boxed(line := row(self.reply))
        line.addWidget(send, alignment=Qt.AlignmentFlag.AlignBottom)
        self._options = column(spacing=GAP)
        top = row(IconLabel(context.theme, "hand", "needs_you", 14), self._heading, STRETCH, self._count)
        self.setLayout(
            column(top, self.request, self.comment, self._options, self._replying, margins=(12, 10, 12, 12))
        )
        self.hide()

    def show_items(self, items: list[InboxItem]) -> None:
        item = min(items, key=lambda item: item.created_at, default=None)
        if item and (self._item is None or item.id != self._item.id):
            self._ask(item)
        self._item = item
        self._count.say(self.tr("1 of {count}").format(count=len(items)) if len(items) > 1 else None)
        self.setVisible(item is not None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The second half of a double click would answer the next request unread.
        return event.type() == QEvent.Type.MouseButtonDblClick

    def _ask(self, item: InboxItem) -> None:
        is_question, theme = item.kind == ItemKind.QUESTION, self._context.theme
        headings: dict[str, str] = {
            ItemKind.QUESTION: self.tr("Waiting for your answer"),
            ItemKind.APPROVAL: self.tr("Waiting for your approval"),
            ItemKind.GATE: self.tr("Waiting for your approval"),
        }
        self._heading.setText(headings.get(item.kind, self.tr("Waiting for you")))
        self.request.setFont(theme.mono(12) if item.kind == ItemKind.APPROVAL else theme.font())
        self.request.set_text(item.text)
        self.comment.clear()
        self.comment.setVisible(not is_question)
        self.reply.set_text("")
        self._replying.setVisible(is_question)
        clear(self._options)
        lines: list[QBoxLayout] = []
        used = ROW_WIDTH
        for option in item.options:
            button = self._button(option, leads=not is_question and not lines)
            used += (width := button.fontMetrics().horizontalAdvance(button.text()) + BUTTON_PADDING)
            if used > ROW_WIDTH:
                lines.append(row(STRETCH, spacing=GAP))
                self._options.addLayout(lines[-1])
                used = width
            lines[-1].insertWidget(lines[-1].count() - 1, button)

    def _button(self, option: str, *, leads: bool) -> Button:
        name = " ".join(option_name(option).split())
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, ROW_WIDTH - BUTTON_PADDING)
        button = Button(shown, "primary" if leads else "plain")
        button.setAccessibleName(name)
        button.setToolTip(plain_tooltip(name) if shown != name else "")
        button.clicked.connect(partial(self._answer, option))
        button.installEventFilter(self)
        return button

    def _send_reply(self) -> None:
        if text := self.reply.text().strip():
            self._answer(text)
        else:
            self.reply.setFocus()

    def _answer(self, answer: str, _checked: bool = False) -> None:
        if item := self._item:
            comment = self.comment.text().strip() or None
            self._context.attempt(lambda: self._context.engine.inbox.answer(item.id, answer, comment))
