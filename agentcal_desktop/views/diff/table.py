"""The base of the diff's two lists."""

from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from agentcal_desktop.views.diff.pen import Pen
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.one_column import make_one_column

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex

ROW_HEIGHT = 26
_ROOT = QModelIndex()


class BareTable(QTableView, Generic[T]):
    """A list whose rows paint themselves."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.rows: list[T] = []
        self._model = _Model(self)
        make_one_column(self, ROW_HEIGHT)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setItemDelegate(_Delegate(self))
        self.setModel(self._model)

    def spoken(self, row: T) -> str:
        raise NotImplementedError

    def paint_row(self, pen: Pen, option: QStyleOptionViewItem, number: int) -> None:
        raise NotImplementedError

    def set_rows(self, rows: list[T]) -> None:
        self._model.beginResetModel()
        self.rows = rows
        self._model.endResetModel()

    def choose_row(self, number: int) -> None:
        self.setCurrentIndex(self._model.index(number))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, ROW_HEIGHT)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text():  # letters are the diff's and the page's keys
            event.ignore()
        else:
            super().keyPressEvent(event)


class _Model(QAbstractListModel):
    def __init__(self, table: BareTable[Any]) -> None:
        super().__init__(table)
        self._table = table

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._table.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_asked = role == Qt.ItemDataRole.AccessibleTextRole
        return self._table.spoken(self._table.rows[index.row()]) if is_asked else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, table: BareTable[Any]) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self._table.paint_row(Pen(painter, self._table.theme), option, index.row())
        painter.restore()
