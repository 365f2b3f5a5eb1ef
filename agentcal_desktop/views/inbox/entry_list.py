"""The inbox's list. Rows are painted, so hundreds cost no more than a screenful."""

from collections import Counter
from datetime import datetime
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QKeyEvent, QKeySequence, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from agentcal_desktop.views import words
from agentcal_desktop.views.inbox.entries import Entry, group_name
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS

Index = QModelIndex | QPersistentModelIndex
Row = Entry | str  # a string heads a group

_ROW, _HEADING = 54, 34
_NO_INDEX = QModelIndex()
_Select = QItemSelectionModel.SelectionFlag


class _Rows(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.isValid() and isinstance(self.rows[index.row()], Entry):
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        row = self.rows[index.row()]
        return row if isinstance(row, str) else f"{row.kind}: {row.title}. {row.detail}"


class _Painter(QStyledItemDelegate):
    def __init__(self, theme: Theme, model: _Rows, view: QListView) -> None:
        super().__init__(view)
        self._theme, self._model, self._view = theme, model, view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _HEADING if isinstance(self._model.rows[index.row()], str) else _ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, area, theme = self._model.rows[index.row()], option.rect, self._theme
        if isinstance(row, str):
            self._write(painter, area.adjusted(10, 12, 0, 0), row, theme.font(12, 500), "muted")
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            has_keys = selected and self._view.hasFocus() and index == self._view.currentIndex()
            painter.setPen(QPen(theme.color("accent"), 1) if has_keys else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(theme.color("hover" if selected else "panel"))
            painter.drawRoundedRect(QRectF(area).adjusted(0.5, 1.5, -2.5, -1.5), 8, 8)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.tone(row.tone).fill)
        mark = QRect(area.left() + 10, area.top() + 13, 28, 28)
        painter.drawRoundedRect(mark, 7, 7)
        icon = theme.pixmap(row.icon, row.tone, 14, self._view.devicePixelRatioF())
        painter.drawPixmap(mark.left() + 7, mark.top() + 7, icon)
        line = QRect(mark.right() + 11, area.top() + 9, area.right() - mark.right() - 23, 18)
        day = row.at.astimezone().date()
        when = words.clock_text(row.at) if day == datetime.now().astimezone().date() else words.day_text(day)
        painter.setFont(theme.font(12))
        taken = painter.fontMetrics().horizontalAdvance(when) + 2
        self._write(painter, line.adjusted(line.width() - taken, 0, 0, 0), when, theme.font(12), "muted")
        self._write(painter, line.adjusted(0, 0, -taken - 8, 0), row.title, theme.font(13, 500), "text")
        self._write(painter, line.translated(0, 18), row.detail or row.kind, theme.font(12), "muted")

    def _write(self, painter: QPainter, area: QRect, text: str, font: QFont, color: str) -> None:
        painter.setFont(font)
        painter.setPen(self._theme.color(color))
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)


class EntryList(QListView):
    chosen_changed = Signal()
    option_pressed = Signal(int)  # counted from 0
    open_pressed = Signal()
    write_pressed = Signal()
    edit_pressed = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._rows = _Rows(self)
        self._refilling = False
        self.setModel(self._rows)
        self.setItemDelegate(_Painter(theme, self._rows, self))
        self.setAccessibleName(self.tr("Inbox"))
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.doubleClicked.connect(self.open_pressed)

    def chosen(self) -> list[Entry]:
        rows = (self._rows.rows[n] for n in sorted(index.row() for index in self.selectedIndexes()))
        return [row for row in rows if isinstance(row, Entry)]

    def set_entries(self, entries: list[Entry]) -> None:
        """Keeps the selection. If every selected entry has gone, the next entry is selected."""
        if entries == self.entries:
            return
        chosen, current = [entry.key for entry in self.chosen()], self._current()
        before = [entry.key for entry in self.entries]
        place = before.index(current.key) if current else 0
        scroll, counts = self.verticalScrollBar().value(), Counter(entry.group for entry in entries)
        rows: list[Row] = []
        for entry in entries:
            if count := counts.pop(entry.group, 0):
                rows.append(f"{group_name(entry.group)}  {count}")
            rows.append(entry)
        self._refilling = True
        self._rows.beginResetModel()
        self.entries, self._rows.rows = entries, rows
        self._rows.endResetModel()
        numbers = {row.key: n for n, row in enumerate(rows) if isinstance(row, Entry)}
        kept = [key for key in chosen if key in numbers]
        nearest = [*before[place:], *reversed(before[:place]), *numbers]
        if key := next((key for key in nearest if key in (kept or numbers)), None):
            self.doItemsLayout()
            self.setAutoScroll(not kept)
            self.verticalScrollBar().setValue(scroll)
            self.selectionModel().setCurrentIndex(self._rows.index(numbers[key]), _Select.NoUpdate)
            self.setAutoScroll(True)
            self._select([numbers[each] for each in kept or [key]])
        self._refilling = False
        self.chosen_changed.emit()

    def moveCursor(self, action: QListView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Home and the page keys may land on a heading."""
        index = super().moveCursor(action, modifiers)
        on_heading = index.isValid() and isinstance(self._rows.rows[index.row()], str)
        return index.siblingAtRow(index.row() + 1) if on_heading else index

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._refilling:
            self.chosen_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        plain = not event.modifiers() & ~(
            Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.ShiftModifier
        )
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self._select_group()
        elif plain and Qt.Key.Key_1 <= key <= Qt.Key.Key_9:
            if not event.isAutoRepeat():  # a held key would answer the next entries unread
                self.option_pressed.emit(key - Qt.Key.Key_1)
        elif key in ENTER_KEYS:
            if not event.isAutoRepeat():
                self.open_pressed.emit()
        elif plain and key == Qt.Key.Key_C:
            self.write_pressed.emit()
        elif plain and key == Qt.Key.Key_E:
            self.edit_pressed.emit()
        else:
            super().keyPressEvent(event)
            if self.currentIndex().row() == 1:
                self.scrollToTop()  # to show the first heading

    def _current(self) -> Entry | None:
        row = self._rows.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None
        return row if isinstance(row, Entry) else None

    def _select_group(self) -> None:
        if current := self._current():
            like = current.group, current.item and current.item.kind
            self._select(
                [
                    number
                    for number, row in enumerate(self._rows.rows)
                    if isinstance(row, Entry) and (row.group, row.item and row.item.kind) == like
                ]
            )

    def _select(self, numbers: list[int]) -> None:
        selection, wanted = QItemSelection(), set(numbers)
        firsts = sorted(number for number in wanted if number - 1 not in wanted)
        lasts = sorted(number for number in wanted if number + 1 not in wanted)
        for first, last in zip(firsts, lasts, strict=True):
            selection.select(self._rows.index(first), self._rows.index(last))
        self.selectionModel().select(selection, _Select.ClearAndSelect)
