"""The value in a row of properties."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import plain_tooltip

VALUE_INSET = 6
ROW_HEIGHT = 28


class Value(Button):
    """A property's value. It reads as text, and lights up under the pointer if a click does something."""

    def __init__(self, theme: Theme, name: str = "") -> None:
        super().__init__("", "value")
        self._colors, self._name = theme, name
        self._color = "text"
        self.words = ""
        self.setFont(theme.font())
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def set(self, words: str, *, color: str = "text", enabled: bool = True) -> None:
        self.words, self._color = " ".join(words.splitlines()), color
        self.setAccessibleName(self._name or words)
        self.setAccessibleDescription(words)
        self.setEnabled(enabled)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.words) + 2 * VALUE_INSET + 2, ROW_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return QSize(30, ROW_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, color = self.rect().adjusted(VALUE_INSET, 0, -VALUE_INSET, 0), self._colors.color
        shown = self.fontMetrics().elidedText(self.words, Qt.TextElideMode.ElideRight, area.width())
        self.setToolTip(plain_tooltip(self.words) if shown != self.words else "")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.isEnabled() and (self.underMouse() or self.hasFocus()):
                painter.setPen(QPen(color("accent" if self.hasFocus() else "hover"), 2))
                painter.setBrush(color("hover"))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)
            painter.setPen(color(self._color))
            painter.setFont(self._colors.font())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)
