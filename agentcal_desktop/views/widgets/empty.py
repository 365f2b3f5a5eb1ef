"""An empty page's message: what the page is for, and the next step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import IconLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row


class EmptyState(QWidget):
    def __init__(self, theme: Theme, icon: str, title: str, text: str, action: Button | None = None) -> None:
        super().__init__()
        self.title = Label(title, "heading", wrap=True)
        self.text = Label(text, "muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        mark = row(STRETCH, IconLabel(theme, icon, "faint", 28), STRETCH)
        next_step = row(STRETCH, action, STRETCH) if action else 0
        self.setLayout(
            column(STRETCH, mark, self.title, self.text, 4, next_step, STRETCH, margins=(20, 16, 20, 16))
        )
