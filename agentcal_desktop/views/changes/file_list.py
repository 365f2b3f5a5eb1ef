"""The changed files, with their counts."""

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
)

from agentcal_desktop.models.diff_files import DiffFiles
from agentcal_desktop.models.diff_lines import Index
from agentcal_desktop.views.changes.wording import added_text, parent_text, removed_text
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.labels import plain_tooltip

FILE_HEIGHT = 26
_HEADING_HEIGHT = 22
_MARKS = {
    "added": ("file-plus", "running"),
    "deleted": ("file-minus", "failed"),
    "renamed": ("file-symlink", "pr_open"),
    "modified": ("file-pen", "muted"),
}
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class BareTable(QTableView):
    """A table of one column. Unlike a list view, a table opens without asking the model about each row."""

    def __init__(self, name: str, row_height: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(row_height)
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.verticalScrollBar().setSingleStep(row_height)


class FileList(BareTable):
    def __init__(self, theme: Theme, files: DiffFiles, name: str) -> None:
        super().__init__(name, FILE_HEIGHT)
        self._files = files
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setItemDelegate(_FileDelegate(theme, files, self))
        self.setModel(files)
        self.headings: dict[int, str] = {}  # by row, each drawn above that row's file

    def group_by_task(self, parents: dict[str, str]) -> None:
        """Heads each parent's files with its title. The files must be in that order, the task's own last."""
        files, before = self._files.files, None
        for row in self.headings:
            self.setRowHeight(row, FILE_HEIGHT)
        self.headings = {}
        for row, file in enumerate(files if any(one.task_id in parents for one in files) else ()):
            title = parents.get(file.task_id)
            if (owner := file.task_id if title else "") != before:
                self.headings[row] = parent_text(title) if title else self.tr("This task")
                self.setRowHeight(row, FILE_HEIGHT + _HEADING_HEIGHT)
            before = owner

    def minimumSizeHint(self) -> QSize:
        return QSize(100, FILE_HEIGHT)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (row := self.rowAt(event.y())) >= 0:
            QToolTip.showText(event.globalPos(), plain_tooltip(self._files.files[row].path), self)
            return True
        return super().viewportEvent(event)


class _FileDelegate(QStyledItemDelegate):
    def __init__(self, theme: Theme, files: DiffFiles, view: FileList) -> None:
        super().__init__(view)
        self._theme, self._files, self._view = theme, files, view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, file, line = self._theme, self._files.files[index.row()], QRect(option.rect)
        painter.save()
        if heading := self._view.headings.get(index.row()):
            band = QRect(line.left() + 7, line.top() + 2, line.width() - 14, _HEADING_HEIGHT - 2)
            painter.setFont(theme.font(12, 500))
            painter.setPen(theme.color("muted"))
            painter.drawText(
                band,
                _MIDDLE,
                painter.fontMetrics().elidedText(heading, Qt.TextElideMode.ElideRight, band.width()),
            )
            line.setTop(line.top() + _HEADING_HEIGHT)
        area = line.adjusted(7, 0, -7, 0)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if index.row() == self._view.currentIndex().row():
            focused = option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("selection" if focused else "hover"))
            painter.drawRoundedRect(line, 6, 6)
        self._mark(painter, area.left(), area, *_MARKS[file.status])
        area.setLeft(area.left() + 21)
        painter.setFont(theme.font(12))
        self._at_right(painter, area, removed_text(file.deletions), "failed")
        self._at_right(painter, area, added_text(file.additions), "running")
        self._at_right(painter, area, self.tr("binary") if file.binary else "", "muted")
        for count, icon, color in (
            (self._files.comments[file.path], "message-square", "pr_open"),
            (len(self._files.remarks.get(file.path, ())), "eye", "queued"),
        ):
            if count:
                self._at_right(painter, area, str(count), color)
                self._mark(painter, area.right() - 10, area, icon, color)
                area.setRight(area.right() - 17)
        folder, _, name = " ".join(file.path.splitlines()).rpartition("/")
        for text, size, color, elision in (
            (name, 13, "text", Qt.TextElideMode.ElideMiddle),
            (folder, 12, "muted", Qt.TextElideMode.ElideLeft),
        ):
            painter.setFont(theme.font(size))
            painter.setPen(theme.color(color))
            shown = painter.fontMetrics().elidedText(text, elision, max(0, area.width()))
            painter.drawText(area, _MIDDLE, shown)
            area.setLeft(area.left() + painter.fontMetrics().horizontalAdvance(shown) + 7)
        painter.restore()

    def _mark(self, painter: QPainter, left: int, area: QRect, icon: str, color: str) -> None:
        pixmap = self._theme.pixmap(icon, color, 14, self._view.devicePixelRatioF())
        painter.drawPixmap(left, area.center().y() - 6, pixmap)

    def _at_right(self, painter: QPainter, area: QRect, text: str, color: str) -> None:
        """Shrinks `area` by the room that was painted."""
        if text:
            painter.setPen(self._theme.color(color))
            painter.drawText(area, _MIDDLE | Qt.AlignmentFlag.AlignRight, text)
            area.setRight(area.right() - painter.fontMetrics().horizontalAdvance(text) - 7)
