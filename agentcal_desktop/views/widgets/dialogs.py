"""Dialogs that never block the loop: show one with `open()`."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QDialog, QWidget

from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row


class Dialog(QDialog):
    """A heading, `body` to fill, and a row of `buttons`. It deletes itself when closed."""

    def __init__(self, parent: QWidget | None, title: str, width: int = 440) -> None:
        super().__init__(parent.window() if parent else None)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.heading = Label(title, "heading", wrap=True)
        self.body = column(spacing=12)
        self.buttons = row(STRETCH)
        self.setLayout(column(self.heading, self.body, 4, self.buttons, spacing=12, margins=(24, 20, 24, 20)))


class Question(Dialog):
    """A message with a button that accepts it. With no `action` there is only Close."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        text: str,
        action: str | None = None,
        *,
        danger: bool = False,
    ) -> None:
        super().__init__(parent, title)
        self.message = Label(text, "muted", wrap=True, selectable=True)
        self.body.addWidget(self.message)
        self.cancel_button = Button(
            QCoreApplication.translate("Dialog", "Cancel")
            if action
            else QCoreApplication.translate("Dialog", "Close")
        )
        self.cancel_button.clicked.connect(self.reject)
        self.buttons.addWidget(self.cancel_button)
        if action:
            self.accept_button = Button(action, "danger" if danger else "primary")
            self.accept_button.clicked.connect(self.accept)
            self.buttons.addWidget(self.accept_button)
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))


def confirm(
    parent: QWidget, title: str, text: str, action: str, then: Callable[[], object], *, danger: bool = True
) -> Question:
    """Asks before something that cannot be undone, and calls `then` on a yes."""
    question = Question(parent, title, text, action, danger=danger)
    question.accepted.connect(lambda: then())
    question.open()
    return question
