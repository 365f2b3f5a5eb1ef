"""Small widgets that only the task panel uses."""

import math

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QLayout, QScrollArea, QSizePolicy

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.inputs import TextInput
from agentcal_desktop.views.widgets.labels import plain_tooltip
from agentcal_desktop.views.widgets.layouts import boxed

VALUE_INSET = 6
ROW_HEIGHT = 28


def copy_text(context: Context, text: str) -> None:
    QApplication.clipboard().setText(text)
    context.toast(QApplication.translate("TaskPanel", "Copied"))


def keep_scroll_room(area: QAbstractScrollArea) -> None:
    """The bar always has its room, so that text does not rewrap as it comes and goes; idle, it is unseen."""
    bar = area.verticalScrollBar()
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda low, high: bar.setEnabled(high > low))


class GrowingInput(TextInput):
    """As tall as its text, up to `most_lines`; then it scrolls."""

    def __init__(self, name: str, placeholder: str = "", *, most_lines: int) -> None:
        super().__init__(name, placeholder, enter_submits=True)
        self._most_lines = most_lines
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
        self.setFixedHeight(math.ceil(min(lines, self._most_lines) * math.ceil(spacing) + frame) + 1)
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


class SnugScroll(QScrollArea):
    """Asks for the height of what it holds, and scrolls if it gets less."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self._content = boxed(layout)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(self._content)

    def sizeHint(self) -> QSize:
        wrapped = self._content.heightForWidth(self.viewport().width())
        return QSize(400, wrapped if wrapped > 0 else self._content.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 60)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)
