"""An on/off switch."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton

from agentcal_desktop.views.theme import Theme


class Switch(QAbstractButton):
    """`clicked` fires only when the user turns the switch."""

    def __init__(self, theme: Theme, name: str, on: bool = False) -> None:
        super().__init__()
        self._theme = theme
        self.setAccessibleName(name)
        self.setCheckable(True)
        self.setChecked(on)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(QSize(40, 26))

    def paintEvent(self, event: QPaintEvent) -> None:
        track, color = QRectF(self.rect()).adjusted(3, 3, -3, -3), self._theme.color
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.5)
            if self.hasFocus():
                painter.setPen(QPen(color("text"), 1.5))
                painter.drawRoundedRect(track.adjusted(-2, -2, 2, 2), 12, 12)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color("accent" if self.isChecked() else "faint"))
            painter.drawRoundedRect(track, 10, 10)
            painter.setBrush(color("on_accent"))
            left = track.right() - 18 if self.isChecked() else track.left() + 2
            painter.drawEllipse(QRectF(left, track.top() + 2, 16, 16))
