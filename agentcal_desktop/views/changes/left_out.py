"""The files that are not on the task's branch, each with the reason."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QEvent, QFileInfo, QObject, QSize, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QToolTip, QWidget

from agentcal_desktop.domain.landing import NOT_KEPT, LeftOut
from agentcal_desktop.models.diff_lines import ROOT, Index
from agentcal_desktop.views.changes.file_list import FILE_HEIGHT, BareTable
from agentcal_desktop.views.changes.wording import left_out_reason, left_out_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS, IconButton
from agentcal_desktop.views.widgets.labels import ElidedLabel, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row
from agentcal_desktop.views.widgets.value import Value

_REVEAL_WIDTH = 26


class LeftOutFiles(QWidget):
    """A line that unfolds into the list. The unfolded list takes the diff's place."""

    toggled = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._chosen: bool | None = None  # whether the person has opened or closed the list
        self.is_open = False
        self.heading, self._arrow = (
            Value(context.theme),
            IconButton(context.theme, "chevron-right", "", size=24),
        )
        self._arrow.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table = LeftOutTable(context)
        hint = ElidedLabel(self.tr("Not part of the merge"), "small")
        self.setLayout(
            column(row(self._arrow, self.heading, 4, hint, STRETCH, spacing=0), self.table, spacing=0)
        )
        for control in (self.heading, self._arrow):
            control.clicked.connect(lambda: self.set_open(not self.is_open))
        self.hide()

    def clear(self) -> None:
        self._chosen = None
        self.show_files([], is_all_there_is=False)

    def show_files(self, files: list[LeftOut], *, is_all_there_is: bool) -> None:
        self.table.files.load(files)
        self.heading.set(left_out_text(len(files)))
        is_the_product = is_all_there_is and any(file.reason not in NOT_KEPT for file in files)
        self._unfold(bool(files) and (is_the_product if self._chosen is None else self._chosen))
        self.setVisible(bool(files))

    def set_open(self, is_open: bool) -> None:
        self._chosen = is_open
        self._unfold(is_open and bool(self.table.files.rows))

    def _unfold(self, is_open: bool) -> None:
        self.is_open = is_open
        self.table.setVisible(is_open)
        if is_open:
            self._arrow.set_icon("chevron-down", self.tr("Hide the left-out files"))
        else:
            self._arrow.set_icon("chevron-right", self.tr("List the left-out files"))
        self.toggled.emit()


class LeftOutModel(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[LeftOut] = []

    def load(self, files: list[LeftOut]) -> None:
        """What programs can write again comes last."""
        if (rows := sorted(files, key=lambda file: file.reason in NOT_KEPT)) != self.rows:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        file = self.rows[index.row()]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{file.path}\n{left_out_reason(file.reason)}"
        return file.path if role == Qt.ItemDataRole.DisplayRole else None


class LeftOutTable(BareTable):
    """A row's folder icon, or Enter, shows where the file is kept."""

    def __init__(self, context: Context) -> None:
        super().__init__("", FILE_HEIGHT)
        self.setAccessibleName(self.tr("Left-out files"))
        self._context, self.files = context, LeftOutModel(self)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setItemDelegate(_Delegate(context, self))
        self.setModel(self.files)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, FILE_HEIGHT)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        if event.button() is Qt.MouseButton.LeftButton and self._is_on_icon(point.x()):
            self._reveal(self.rowAt(point.y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._reveal(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (number := self.rowAt(event.y())) >= 0:
            file = self.files.rows[number]
            text = f"{file.path}\n{left_out_reason(file.reason)}"
            if not file.location:
                text += "\n" + self.tr("No copy is kept")
            elif self._is_on_icon(event.x()):
                text = self.tr("Show in its folder")
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def _is_on_icon(self, x: int) -> bool:
        return x >= self.viewport().width() - _REVEAL_WIDTH

    def _reveal(self, number: int) -> None:
        """Opening the file itself could run it, and so could opening a folder that is an application."""
        if number < 0 or not (location := self.files.rows[number].location):
            return
        folder = Path(location).parent.resolve()
        while QFileInfo(str(folder)).isBundle():
            folder = folder.parent
        if not folder.is_dir():
            self._context.error_raised.emit(
                self.tr("The folder {path} no longer exists.").format(path=folder)
            )
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder))):
            self._context.error_raised.emit(self.tr("No file manager could open {path}.").format(path=folder))


class _Delegate(QStyledItemDelegate):
    def __init__(self, context: Context, view: LeftOutTable) -> None:
        super().__init__(view)
        self._theme, self._view = context.theme, view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, file = self._theme, self._view.files.rows[index.row()]
        area, middle = option.rect.adjusted(30, 0, -_REVEAL_WIDTH - 2, 0), Qt.AlignmentFlag.AlignVCenter
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("hover"))
            painter.drawRoundedRect(option.rect, 6, 6)
        if file.location:
            icon = theme.pixmap("folder-open", "pr_open", 14, self._view.devicePixelRatioF())
            painter.drawPixmap(area.right() + 9, area.center().y() - 6, icon)
        painter.setFont(theme.font(12))
        painter.setPen(theme.color("muted"))
        painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, reason := left_out_reason(file.reason))
        area.setRight(area.right() - painter.fontMetrics().horizontalAdvance(reason) - 12)
        painter.setFont(theme.font(13))
        painter.setPen(theme.color("muted" if file.reason in NOT_KEPT else "text"))
        path = " ".join(file.path.splitlines())
        painter.drawText(
            area, middle, painter.fontMetrics().elidedText(path, Qt.TextElideMode.ElideMiddle, area.width())
        )
        painter.restore()
