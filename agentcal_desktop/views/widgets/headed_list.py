"""What the painted lists with headings share: their rows, their cursor and their look."""

from typing import Generic, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QListView, QStyle, QStyleOptionViewItem

from agentcal_desktop.views.theme import Theme

Index = QModelIndex | QPersistentModelIndex
_Row = TypeVar("_Row")
_NO_INDEX = QModelIndex()


class HeadedRows(QAbstractListModel, Generic[_Row]):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: list[_Row | str] = []  # a string heads a group

    def rowCount(self, parent: Index = _NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.isValid() and not isinstance(self.rows[index.row()], str):
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags


class HeadedList(QListView):
    def moveCursor(self, action: QListView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Home may land on a heading."""
        index = super().moveCursor(action, modifiers)
        on_heading = index.isValid() and index.flags() == Qt.ItemFlag.NoItemFlags
        return index.siblingAtRow(index.row() + 1) if on_heading else index


def paint_selection(
    painter: QPainter,
    theme: Theme,
    option: QStyleOptionViewItem,
    view: QAbstractItemView,
    index: Index,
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
