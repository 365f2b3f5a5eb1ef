"""One file's lines. Rows are measured only as they come near the screen, so that any file opens at once."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QTableView, QWidget

from agentcal_desktop.models.diff_drafts import Draft, Drafts
from agentcal_desktop.models.diff_files import Remark
from agentcal_desktop.models.diff_lines import DiffLines
from agentcal_desktop.views.changes.file_list import BareTable
from agentcal_desktop.views.changes.line_delegate import LINE_HEIGHT, LineDelegate
from agentcal_desktop.views.changes.notes import DraftCard, FindingCard
from agentcal_desktop.views.clipboard import copy_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS
from agentcal_desktop.views.widgets.layouts import boxed, column
from agentcal_desktop.views.widgets.menus import Menu
from agentcal_desktop.views.widgets.scrolling import keep_scroll_room

_WIDEST_NOTE = 720
_FILE_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_P: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_N: 1}


class LineTable(BareTable):
    step_requested = Signal(int)  # to the next file, or the one before

    def __init__(self, context: Context, drafts: Drafts, name: str) -> None:
        super().__init__(name, LINE_HEIGHT)
        self._context, self._drafts = context, drafts
        self.lines = DiffLines(self)
        self.delegate = LineDelegate(context.theme, self.lines, self)
        self._remarks: list[Remark] = []
        self._notes: dict[int, list[Remark | Draft]] = {}
        self._placed: set[Draft] = set()
        self._holders: dict[int, QWidget] = {}
        self._fitting = False
        self.setAccessibleDescription(self.tr("Enter comments on a line. Left and Right change the file."))
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setMouseTracking(True)
        self.setItemDelegate(self.delegate)
        self.setModel(self.lines)
        keep_scroll_room(self)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.fit)
        self.lines.recolored.connect(self.viewport().update)
        self.lines.modelAboutToBeReset.connect(self._drop_notes)
        self.verticalScrollBar().valueChanged.connect(self.fit)
        self.doubleClicked.connect(lambda index: self.comment(index.row()))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 2 * LINE_HEIGHT)

    @property
    def is_writing(self) -> bool:
        return any(card.input.hasFocus() for card in self.findChildren(DraftCard))

    def show_notes(self, remarks: list[Remark] | None = None) -> None:
        """Places findings and drafts. A note about a line that the diff lacks goes to the top."""
        self._remarks = self._remarks if remarks is None else remarks
        self._drop_notes()
        rows = self.lines.rows_of({finding.line for _, finding in self._remarks if finding.line})
        for remark in self._remarks:
            self._notes.setdefault(rows.get(remark[1].line or 0, 0), []).append(remark)
        places = self.lines.places([draft for draft in self._drafts.all if draft.path == self.lines.path])
        self._placed = {draft for draft, row in places.items() if row is not None}
        for draft, row in places.items():
            self._notes.setdefault(row or 0, []).append(draft)
        self.fit()

    def _drop_notes(self) -> None:
        if self.viewport().isAncestorOf(QApplication.focusWidget() or self):
            self.setFocus()
        for holder in self._holders.values():
            holder.hide()
            holder.deleteLater()
        self._holders, self._notes = {}, {}

    def _holder(self, row: int) -> QWidget:
        if row not in self._holders:
            cards = [self._card(note) for note in self._notes[row]]
            self._holders[row] = holder = boxed(column(*cards, spacing=6, margins=(8, 6, 0, 8)))
            holder.setParent(self.viewport())
            holder.installEventFilter(self)
            holder.show()
        return self._holders[row]

    def _card(self, note: Remark | Draft) -> QWidget:
        if not isinstance(note, Draft):
            return FindingCard(self._context, note)
        card = DraftCard(self._context, self._drafts, note, is_placed=note in self._placed)
        card.left.connect(self._finish_writing)
        card.delete_requested.connect(partial(self.discard, [note]))
        return card

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.LayoutRequest:  # a comment grew by a line
            self._soon.start()
        return False

    def fit(self) -> None:
        """Gives the rows in view their true heights, and lays the notes under their lines."""
        if self._fitting or not self.lines.rows:
            return
        self._fitting = True
        bar, bottom = self.verticalScrollBar(), self.viewport().height()
        was_at_end = 0 < bar.value() == bar.maximum()
        for _ in range(3):  # at the end, rows that grow push others out of view
            row = max(0, self.rowAt(0))
            while row < len(self.lines.rows) and self.rowViewportPosition(row) < bottom:
                self._fit_row(row)
                row += 1
            self.updateGeometries()
            if not was_at_end or bar.value() == bar.maximum():
                break
            bar.setValue(bar.maximum())
        for row, holder in self._holders.items():
            self._fit_row(row)
            holder.move(holder.x(), self.rowViewportPosition(row) + self.delegate.height(row))
        self._fitting = False

    def _fit_row(self, row: int) -> None:
        height = self.delegate.height(row)
        if row in self._notes:
            holder, room = self._holder(row), self.viewport().width()
            left = self.delegate.gutter - 8 if room > _WIDEST_NOTE else 0
            width = min(room - left, _WIDEST_NOTE)
            needed = (
                holder.heightForWidth(width) if holder.hasHeightForWidth() else holder.sizeHint().height()
            )
            holder.setGeometry(left, self.rowViewportPosition(row) + height, width, needed)
            height += needed
        if height != self.rowHeight(row):
            self.setRowHeight(row, height)

    def go_to(self, row: int, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible) -> None:
        index = self.lines.index(row)
        self.setCurrentIndex(index)
        self._fit_row(row)
        for _ in range(2):  # the rows above the target may grow as they come into view
            self.updateGeometries()
            self.scrollTo(index, hint)
            self.fit()

    def comment(self, row: int) -> None:
        """Opens the line's comment, or a new comment. A comment on the caption is about the whole file."""
        if not 0 <= row < len(self.lines.rows):
            return
        line = self.lines.rows[row]
        row = 0 if isinstance(line, str) else row
        here = [note for note in self._notes.get(row, ()) if isinstance(note, Draft)]
        draft = next((one for one in here if row or one.line is None), None)
        self._drafts.remove([one for one in self._drafts.all if one is not draft and not one.text.strip()])
        if draft is None:
            self._drafts.add(draft := Draft.on(self.lines.path, line))
        self.show_notes()
        self.edit_draft(draft)

    def edit_draft(self, draft: Draft) -> None:
        for row in [row for row, notes in self._notes.items() if draft in notes]:
            self.go_to(row)
            next(
                one for one in self._holder(row).findChildren(DraftCard) if one.draft is draft
            ).input.setFocus()

    def discard(self, drafts: list[Draft]) -> None:
        written = [draft for draft in drafts if draft.text.strip()]
        self._drafts.remove(drafts)
        self.show_notes()
        if written:
            text = self.tr("Comment deleted") if len(written) == 1 else self.tr("Comments deleted")
            self._context.toast(text, partial(self._restore, self._drafts.task_id, written))

    async def _restore(self, task_id: str | None, drafts: list[Draft]) -> None:
        self._drafts.restore(task_id, drafts)
        self.show_notes()

    def _finish_writing(self) -> None:
        self.setFocus()
        if empty := [draft for draft in self._drafts.all if not draft.text.strip()]:
            self.discard(empty)

    def copy(self) -> None:
        chosen = self.selectionModel().selection()
        if not chosen.isEmpty():
            parts = [chosen.at(number) for number in range(chosen.count())]
            rows = range(min(part.top() for part in parts), max(part.bottom() for part in parts) + 1)
            copy_text(self._context, self.lines.text(rows))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, last = Qt.Key(event.key()), len(self.lines.rows) - 1
        plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif plain and key in (*ENTER_KEYS, Qt.Key.Key_C):
            self.comment(self.currentIndex().row())
        elif plain and key in _FILE_STEPS:
            self.step_requested.emit(_FILE_STEPS[key])
        elif plain and key in (Qt.Key.Key_Home, Qt.Key.Key_End) and last >= 0:
            self.go_to(0 if key is Qt.Key.Key_Home else last)
        elif key is Qt.Key.Key_Delete:
            here = self._notes.get(self.currentIndex().row(), ())
            self.discard([note for note in here if isinstance(note, Draft)])
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's would read every row."""

    def _row_at(self, event: QMouseEvent) -> int:
        """The line under the pointer. A line's notes do not count as the line."""
        y = round(event.position().y())
        row = self.rowAt(y)
        return row if row >= 0 and y < self.rowViewportPosition(row) + self.delegate.height(row) else -1

    def _is_on_gutter(self, event: QMouseEvent) -> bool:
        row = self._row_at(event)
        is_code = row >= 0 and not isinstance(self.lines.rows[row], str)
        return is_code and event.position().x() < self.delegate.gutter

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self._is_on_gutter(event):
            self.comment(self._row_at(event))
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shape = Qt.CursorShape.PointingHandCursor if self._is_on_gutter(event) else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)
        self._hover(self._row_at(event))
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(-1)

    def _hover(self, row: int) -> None:
        for changed in {row} ^ {self.delegate.hovered}:
            self.update(self.lines.index(changed))
        self.delegate.hovered = row

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (row := self.currentIndex().row()) >= 0:
            menu = Menu(self._context.theme, self)
            menu.add(self.tr("Comment"), partial(self.comment, row), "message-square-plus")
            menu.add(self.tr("Copy"), self.copy, "copy")
            menu.popup(event.globalPos())

    def focusInEvent(self, event: QFocusEvent) -> None:
        if not self.selectionModel().hasSelection() and event.reason() is not Qt.FocusReason.MouseFocusReason:
            self.setCurrentIndex(self.lines.index(max(0, self.rowAt(LINE_HEIGHT))))
        super().focusInEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()
