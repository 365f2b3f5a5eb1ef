"""Text boxes that are as tall as their text."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent

from agentcal_desktop.views.widgets.inputs import TextInput


class GrowingInput(TextInput):
    """As tall as its text, up to `most_lines`; then it scrolls."""

    def __init__(self, name: str, placeholder: str = "", *, most_lines: int, fewest_lines: int = 1) -> None:
        super().__init__(name, placeholder, enter_submits=True)
        self._most_lines, self._fewest_lines = most_lines, fewest_lines
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(self._fit)

    def _fit(self) -> None:
        document, lines = self.document(), 0
        block = document.firstBlock()
        while block.isValid() and lines <= self._most_lines:
            document.documentLayout().blockBoundingRect(block)  # lays it out
            lines += max(block.layout().lineCount(), 1)
            block = block.next()
        first = document.firstBlock().layout()
        spacing = first.lineAt(0).height() if first.lineCount() else self.fontMetrics().lineSpacing()
        frame = self.contentsMargins().top() + self.contentsMargins().bottom() + 2 * document.documentMargin()
        self.setFixedHeight(
            math.ceil(min(max(lines, self._fewest_lines), self._most_lines) * math.ceil(spacing) + frame) + 1
        )
        policy = Qt.ScrollBarPolicy
        scrolls = lines > self._most_lines
        self.setVerticalScrollBarPolicy(policy.ScrollBarAsNeeded if scrolls else policy.ScrollBarAlwaysOff)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit()


class PlainText(GrowingInput):
    """Text to read and select, of any length."""

    def __init__(self, name: str, most_lines: int) -> None:
        super().__init__(name, most_lines=most_lines)
        self.setObjectName("plainText")
        self.setReadOnly(True)
        self.document().setDocumentMargin(0)
