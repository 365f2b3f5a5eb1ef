"""What the painted lists share."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyleOptionViewItem

from agentcal_desktop.views.theme import Theme


def paint_selection(
    painter: QPainter,
    theme: Theme,
    option: QStyleOptionViewItem,
    view: QAbstractItemView,
    index: QModelIndex | QPersistentModelIndex,
) -> None:
    """The fill of a selected or hovered row, with a ring if the keys act on that row."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    selected = option.state & QStyle.StateFlag.State_Selected
    if selected or option.state & QStyle.StateFlag.State_MouseOver:
        has_keys = selected and view.hasFocus() and index == view.currentIndex()
        painter.setPen(QPen(theme.color("accent"), 1) if has_keys else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(theme.color("hover" if selected else "panel"))
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -2.5, -1.5), 8, 8)


def write(painter: QPainter, area: QRect, text: str, font: QFont, color: QColor) -> None:
    """One line, ending in an ellipsis if it does not fit."""
    painter.setFont(font)
    painter.setPen(color)
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)
