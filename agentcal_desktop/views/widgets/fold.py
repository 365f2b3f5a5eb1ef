"""A line that unfolds."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import Button

FOLD_INSET = 22
_HEIGHT = 24


class FoldLine(Button):
    """Checked while it is unfolded. It reads: icon, name, a warning, then a preview that is cut to fit."""

    def __init__(self, theme: Theme, icon: str) -> None:
        super().__init__("", "fold")
        self._colors, self._mark = theme, icon
        self._warning = self._preview = ""
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set(self, name: str, preview: str = "", warning: str = "") -> None:
        self._preview, self._warning = " ".join(preview[:300].split()), warning
        self.setAccessibleName(name)
        self.setAccessibleDescription(warning)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, _HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, ratio, font = self._colors, self.devicePixelRatioF(), self._colors.font(12)
        is_lit = self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(QPen(theme.color("accent"), 2))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)
            top = (self.height() - 14) // 2
            painter.drawPixmap(1, top, theme.pixmap(self._mark, "muted", 14, ratio))
            chevron = "chevron-down" if self.isChecked() else "chevron-right"
            painter.drawPixmap(
                self.width() - 19, top, theme.pixmap(chevron, "text" if is_lit else "faint", 14, ratio)
            )
            painter.setFont(font)
            room, metrics = (
                QRect(FOLD_INSET, 0, self.width() - 2 * FOLD_INSET, self.height()),
                QFontMetrics(font),
            )
            preview = "" if self.isChecked() else self._preview
            for words, color in (
                (self.accessibleName(), "text"),
                (self._warning, "failed"),
                (preview, "muted"),
            ):
                if words and room.width() > 0:
                    painter.setPen(theme.color(color))
                    shown = metrics.elidedText(words, Qt.TextElideMode.ElideRight, room.width())
                    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, shown)
                    room.setLeft(room.left() + metrics.horizontalAdvance(words) + 8)
