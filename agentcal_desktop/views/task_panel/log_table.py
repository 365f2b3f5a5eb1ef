"""The log's rows. All have one height until they come near the screen, so that any log opens at once."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QTableView, QWidget

from agentcal_desktop.models.log import LogModel
from agentcal_desktop.views.task_panel.log_delegate import ROW_HEIGHT, LogDelegate
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.one_column import make_one_column
from agentcal_desktop.views.widgets.scrolling import keep_scroll_room

NEARBY_ROWS = 12


class LogTable(QTableView):
    following_changed = Signal(bool)
    read_requested = Signal(int)  # a row to show in full
    copy_requested = Signal()

    def __init__(self, log: LogModel, theme: Theme, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.log = log
        self.delegate = LogDelegate(log, theme, self)
        self.following = True
        self._fitting = False
        self._sought: QPersistentModelIndex | None = (
            None  # kept in the middle while the rows around it are read
        )
        self._top_seq = 1  # the place to return to when a reset changes the rows
        self.setObjectName("logTable")
        self.setAccessibleName(self.tr("Live log"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        make_one_column(self, ROW_HEIGHT)
        self.setAutoScroll(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        keep_scroll_room(self)
        self.setItemDelegate(self.delegate)
        self.setModel(log)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.fit)
        for change in (log.rowsInserted, log.rowsRemoved, log.dataChanged):
            change.connect(self._fit_soon)
        log.modelReset.connect(self._return_to_place)
        log.pages_read.connect(self._keep_sought_in_view)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        theme.changed.connect(self._fit_soon)

    def follow(self, following: bool = True) -> None:
        self._sought = None
        if following != self.following:
            self.following = following
            self.following_changed.emit(following)
        self._fit_soon()

    def go_to(self, seq: int) -> None:
        self.follow(False)
        index = self.log.index(self.log.reveal(seq))
        self.setCurrentIndex(index)
        self._sought = QPersistentModelIndex(index)
        self._keep_sought_in_view()

    def _keep_sought_in_view(self) -> None:
        if self._sought is not None and self._sought.isValid():
            self._show(self.log.index(self._sought.row()), QAbstractItemView.ScrollHint.PositionAtCenter)

    def selected_spans(self) -> list[range]:
        chosen = self.selectionModel().selection()
        parts = (chosen.at(number) for number in range(chosen.count()))
        return sorted(
            (self.log.lines_in(part.top(), part.bottom()) for part in parts), key=lambda span: span.start
        )

    def _show(self, index: QModelIndex, hint: QAbstractItemView.ScrollHint) -> None:
        self._fitting = True
        self._fit_rows(range(index.row() - 2 * NEARBY_ROWS, index.row() + NEARBY_ROWS))
        self.updateGeometries()
        self.scrollTo(index, hint)
        self._fitting = False
        self.fit()

    def _fit_soon(self) -> None:
        self._soon.start()

    def _return_to_place(self) -> None:
        if self.following or not self.log.rowCount():
            self._fit_soon()
        else:
            row = min(self.log.folds.row_of(self._top_seq), self.log.rowCount() - 1)
            self._show(self.log.index(row), QAbstractItemView.ScrollHint.PositionAtTop)

    def _scrolled(self, value: int) -> None:
        if not self._fitting:
            self.follow(value >= self.verticalScrollBar().maximum() - 2)

    def updateGeometries(self) -> None:
        fitting, self._fitting = (
            getattr(self, "_fitting", False),
            True,
        )  # a new range is not the user scrolling
        super().updateGeometries()
        self._fitting = fitting

    def fit(self) -> None:
        """Gives the rows on and near the screen their real heights, without moving what is being read."""
        rows = self.log.rowCount()
        if not rows or not self.isVisible():
            return
        bar, screenful = self.verticalScrollBar(), self.viewport().height() // ROW_HEIGHT + 2
        self._fitting = True
        top = max(self.rowAt(0), 0)
        if self.following:
            self._fit_rows(range(rows - screenful, rows))
            self.updateGeometries()
            bar.setValue(bar.maximum())
        else:
            hidden = -self.rowViewportPosition(top)
            self._fit_rows(range(top - NEARBY_ROWS, top + screenful))
            self.updateGeometries()
            bar.setValue(self.verticalHeader().sectionPosition(top) + hidden)
        self._top_seq = self.log.folds.seq_at(top)
        self._fitting = False
        self.viewport().update()

    def _fit_rows(self, rows: range) -> None:
        width = self.viewport().width()
        for row in range(max(rows.start, 0), min(rows.stop, self.log.rowCount())):
            entry = self.log.entry(row)
            if entry and (height := self.delegate.height(entry, width)) != self.rowHeight(row):
                self.setRowHeight(row, height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_soon()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit_soon()

    def _toggle(self, row: int) -> None:
        self.follow(False)  # or long output would carry its call off the screen
        self.log.toggle(row)
        self.fit()
        self.follow(self.verticalScrollBar().value() >= self.verticalScrollBar().maximum())

    def _click(self, event: QMouseEvent) -> bool:
        """Acts on a click that landed on a card or on "Show all"."""
        y = event.position().toPoint().y()
        row = self.rowAt(y)
        entry = self.log.entry(row) if row >= 0 else None
        if entry is None or event.button() != Qt.MouseButton.LeftButton or event.modifiers():
            return False
        if self.delegate.is_on_more(entry, self.viewport().width(), y - self.rowViewportPosition(row)):
            self.read_requested.emit(row)
        elif entry.output_lines:
            self._toggle(row)
        else:
            return False
        return True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged = self.state() == QAbstractItemView.State.DragSelectingState and any(
            self.log.folds.row_of(span.start) != self.log.folds.row_of(span.stop - 1)
            for span in self.selected_spans()
        )
        super().mouseReleaseEvent(event)
        if not dragged:
            self._click(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(event.position().toPoint().y())
        if row >= 0 and not self.log.folds.size(self.log.folds.seq_at(row)):
            self.read_requested.emit(row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        entry = self.log.entry(row) if row >= 0 else None
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_requested.emit()
        elif key == Qt.Key.Key_End:
            self.follow()
        elif key == Qt.Key.Key_Home and self.log.rowCount():
            self.go_to(1)
        elif entry and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.read_requested.emit(row)
        elif entry and key in (Qt.Key.Key_Space, Qt.Key.Key_Left if entry.is_open else Qt.Key.Key_Right):
            self._toggle(row)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            if not self.selectionModel().hasSelection():
                self.setCurrentIndex(self.log.index(max(self.rowAt(0), 0)))
            else:
                super().keyPressEvent(event)
            self.scrollTo(self.currentIndex())
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.selectAll()
        else:
            event.ignore()

    def keyboardSearch(self, search: str) -> None:
        """Qt's own search would read every line of the log."""
