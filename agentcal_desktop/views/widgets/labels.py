"""Text and marks. Qt would guess at HTML in labels and tooltips, so all text here is forced plain."""

import html

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QWidget

from agentcal_desktop.views.theme import Theme


def plain_tooltip(text: str) -> str:
    """What to give `setToolTip` so that `text` shows literally."""
    spacing = "pre-wrap" if len(text) > 60 else "pre"
    return f'<p style="white-space:{spacing}">{html.escape(text)}</p>' if text else ""


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


class Label(QLabel):
    """Roles: display, title, heading, strong, muted, small, section, error, warning, key."""

    def __init__(
        self, text: str = "", role: str = "", *, wrap: bool = False, selectable: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(1)  # a long unbroken word must not widen the window
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setText(text)

    def say(self, text: str | None) -> None:
        """Shows the text, or hides the label when there is none."""
        self.setText(text or "")
        self.setVisible(bool(text))


class ElidedLabel(Label):
    """One line that ends in an ellipsis when it does not fit, and then shows the rest as a tooltip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._line()) + 2, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self._line()
        shown = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.contentsRect().width())
        self.setToolTip(plain_tooltip(self.text()) if shown != line else "")
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(self.contentsRect(), self.alignment(), shown)

    def _line(self) -> str:
        return " ".join(self.text().splitlines())


class IconLabel(QWidget):
    def __init__(self, theme: Theme, icon: str, color: str = "muted", size: int = 16) -> None:
        super().__init__()
        self._theme = theme
        self.setFixedSize(size, size)
        self.set_icon(icon, color)

    def set_icon(self, icon: str, color: str = "muted") -> None:
        self._icon, self._color = icon, color
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        pixmap = self._theme.pixmap(self._icon, self._color, self.width(), self.devicePixelRatioF())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, pixmap)


class Pill(QWidget):
    """A word on a tone's fill, with an optional icon."""

    def __init__(
        self, theme: Theme, text: str = "", tone: str = "completed", icon: str | None = None
    ) -> None:
        super().__init__()
        self._theme = theme
        self.setFont(theme.font(12, 500))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.set(text, tone, icon)

    def set(self, text: str, tone: str, icon: str | None = None) -> None:
        self._text, self.tone, self._icon = text, tone, icon
        self.setAccessibleName(text)
        self.updateGeometry()
        self.update()

    def text(self) -> str:
        return self._text

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._text) + (33 if self._icon else 16), 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        tone = self._theme.tone(self.tone)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tone.fill)
            painter.drawRoundedRect(QRectF(self.rect()), 5, 5)
            if self._icon:
                painter.drawPixmap(
                    8, 4, self._theme.pixmap(self._icon, tone.text, 12, self.devicePixelRatioF())
                )
            painter.setPen(tone.text)
            words = self.rect().adjusted(25 if self._icon else 8, 0, 0, 0)
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, self._text)


class Hairline(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(1)
