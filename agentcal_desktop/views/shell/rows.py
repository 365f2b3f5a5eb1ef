"""The rows of the sidebar."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QEnterEvent, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QProgressBar, QSizePolicy, QWidget

from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS, IconButton
from agentcal_desktop.views.widgets.labels import Label, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row
from agentcal_desktop.views.widgets.menus import Menu

_ICON_ONLY_BELOW = 60


class SidebarRow(QAbstractButton):
    """An icon and a name, with a detail or a count at the right. When narrow it shows only the icon."""

    def __init__(self, theme: Theme, icon: str, text: str) -> None:
        super().__init__()
        self._theme = theme
        self.selected = False
        self._more: IconButton | None = None
        self.setFixedHeight(30)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.describe(icon, text)

    def describe(
        self, icon: str, text: str, *, detail: str = "", tone: str | None = None, filled: bool = False
    ) -> None:
        """`tone` colours the icon, and the whole row if `filled`; a detail of digits is drawn as a badge."""
        self._icon, self.detail, self._tone, self._filled = icon, detail, tone, filled
        self.setAccessibleName(text)
        self.setAccessibleDescription(detail)
        self.setToolTip(plain_tooltip(text))
        self.update()

    def select(self, selected: bool) -> None:
        self.selected = selected
        self.update()

    def offer_menu(self, fill: Callable[[Menu], None]) -> None:
        """Opens on a right click, the Menu key, or a button that shows under the pointer."""
        self._fill_menu = fill
        self._more = IconButton(self._theme, "ellipsis", self.tr("More"), size=24)
        self._more.setParent(self)
        self._more.hide()
        self._more.clicked.connect(self.open_menu)

    def open_menu(self) -> None:
        menu = Menu(self._theme, self.window())
        self._fill_menu(menu)
        menu.popup_under(self)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._more:
            self.open_menu()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        elif event.key() == Qt.Key.Key_Right and self._more:
            self.open_menu()
        else:
            super().keyPressEvent(event)

    def enterEvent(self, event: QEnterEvent) -> None:
        self._show_more(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._show_more(False)

    def _show_more(self, show: bool) -> None:
        if self._more:
            self._more.setVisible(show and self.width() >= _ICON_ONLY_BELOW)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._more:
            self._more.move(self.width() - 27, 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._theme
        ink = "text" if self.selected else "muted"
        fill = "hover" if self.selected or self.underMouse() else None
        if self._filled and self._tone:
            ink, fill = self._tone, f"{self._tone}_fill"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.color("accent"), 2) if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(theme.color(fill) if fill else Qt.BrushStyle.NoBrush)
            inset = 1 if self.hasFocus() else 0
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), 6, 6)
            painter.drawPixmap(
                10, 7, theme.pixmap(self._icon, self._tone or ink, 16, self.devicePixelRatioF())
            )
            if self.width() < _ICON_ONLY_BELOW:
                return
            taken = 22 if self._more and self._more.isVisible() else self._paint_detail(painter, ink)
            words = self.rect().adjusted(36, 0, -10 - taken, 0)
            painter.setFont(theme.font(13, 500 if self.selected else 400))
            painter.setPen(theme.color(ink))
            name = " ".join(self.accessibleName().splitlines())
            name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, words.width())
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, name)

    def _paint_detail(self, painter: QPainter, ink: str) -> int:
        """Returns the width that was painted."""
        if not self.detail:
            return 0
        badge = self._tone if self.detail.isdigit() else None
        painter.setFont(self._theme.font(11, 600 if badge or self._filled else 400))
        width = painter.fontMetrics().horizontalAdvance(self.detail) + (14 if badge else 2)
        box = QRect(self.width() - 10 - width, 7, width, 16)
        if badge:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._theme.tone(badge).fill)
            painter.drawRoundedRect(box, 8, 8)
        painter.setPen(self._theme.color(badge or (ink if self._filled else "muted")))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.detail)
        return width + 6


class Meter(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.reading = Label(role="small")
        self._bar = QProgressBar()
        self._bar.setAccessibleName(name)
        self._bar.setTextVisible(False)
        words = row(Label(name, "small"), STRETCH, self.reading)
        self.setLayout(column(words, self._bar, spacing=4, margins=(10, 4, 10, 4)))

    def show_level(self, used: int, total: int, words: str) -> None:
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(min(used, total))
        self.reading.setText(words)
