"""The files that are not on the task's branch, each with the reason."""

from PySide6.QtCore import QEvent, QRect, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHelpEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem, QToolTip, QWidget

from agentcal_desktop.domain.landing import NEVER_COMMITTED, NOT_KEPT, LeftOut, LeftOutReason
from agentcal_desktop.views.changes.wording import left_out_reason, left_out_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.diff.pen import Pen
from agentcal_desktop.views.diff.table import ROW_HEIGHT, BareTable
from agentcal_desktop.views.folders import folder_to_show
from agentcal_desktop.views.widgets.buttons import ENTER_KEYS, IconButton
from agentcal_desktop.views.widgets.feet import keep_toasts_above
from agentcal_desktop.views.widgets.labels import ElidedLabel, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row
from agentcal_desktop.views.widgets.value import Value

_REVEAL_WIDTH = 26
_TAKE_IN_WIDTH = 64
_MOST_ROWS = 6


def _can_take_in(file: LeftOut) -> bool:
    is_kept = bool(file.location) or file.reason is LeftOutReason.DROPPED
    return is_kept and file.reason not in NEVER_COMMITTED


class LeftOutFiles(QWidget):
    """A line that unfolds into the list."""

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
        keep_toasts_above(self)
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
        self.table.load(files)
        self.heading.set(left_out_text(len(files)))
        is_the_product = is_all_there_is and any(file.reason not in NOT_KEPT for file in files)
        self._unfold(bool(files) and (is_the_product if self._chosen is None else self._chosen))
        self.setVisible(bool(files))

    def set_open(self, is_open: bool) -> None:
        self._chosen = is_open
        self._unfold(is_open and bool(self.table.rows))

    def _unfold(self, is_open: bool) -> None:
        self.is_open = is_open
        self.table.setVisible(is_open)
        if is_open:
            self._arrow.set_icon("chevron-down", self.tr("Hide the left-out files"))
        else:
            self._arrow.set_icon("chevron-right", self.tr("List the left-out files"))


class LeftOutTable(BareTable[LeftOut]):
    """A row's folder icon, or Enter, shows where the file is kept. "Take in", or I, adds it to the change."""

    take_in_requested = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__(context.theme)
        self.setAccessibleName(self.tr("Left-out files"))
        self._context = context
        self.can_edit = False
        self._pressed: LeftOut | None = None

    def load(self, files: list[LeftOut]) -> None:
        """What programs can write again comes last."""
        if (rows := sorted(files, key=lambda file: file.reason in NOT_KEPT)) != self.rows:
            self.set_rows(rows)
            self.setFixedHeight(ROW_HEIGHT * min(len(rows), _MOST_ROWS))
        self.viewport().update()

    def spoken(self, row: LeftOut) -> str:
        return f"{row.path}\n{left_out_reason(row.reason)}"

    def _offers_take_in(self, file: LeftOut) -> bool:
        return self.can_edit and _can_take_in(file)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        number = self.rowAt(round(event.position().y()))
        self._pressed = (
            self.rows[number] if number >= 0 and event.button() is Qt.MouseButton.LeftButton else None
        )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """By the second click another file may be under the pointer."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point, file, self._pressed = event.position().toPoint(), self._pressed, None
        if (number := self.rowAt(point.y())) < 0 or self.rows[number] != file:
            return
        if self._is_on_icon(point.x()):
            self._reveal(number)
        elif self._is_on_take_in(self.rows[number], point.x()):
            self.take_in_requested.emit(file)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        number = self.currentIndex().row()
        if event.key() in ENTER_KEYS:
            self._reveal(number)
        elif event.key() == Qt.Key.Key_I and number >= 0 and self._offers_take_in(self.rows[number]):
            if not event.isAutoRepeat():
                self.take_in_requested.emit(self.rows[number])
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (number := self.rowAt(event.y())) >= 0:
            text = self.spoken(file := self.rows[number])
            if self._is_on_take_in(file, event.x()):
                text = self.tr("Add this file to the change (I)")
            elif not file.location:
                text += "" if _can_take_in(file) else "\n" + self.tr("No copy is kept")
            elif self._is_on_icon(event.x()):
                text = self.tr("Show in its folder")
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def _is_on_icon(self, x: int) -> bool:
        return x >= self.viewport().width() - _REVEAL_WIDTH

    def _is_on_take_in(self, file: LeftOut, x: int) -> bool:
        return self._offers_take_in(file) and self._is_on_icon(x + _TAKE_IN_WIDTH) and not self._is_on_icon(x)

    def paint_row(self, pen: Pen, option: QStyleOptionViewItem, number: int) -> None:
        file, area = self.rows[number], option.rect.adjusted(30, 0, -_REVEAL_WIDTH, 0)
        if option.state & QStyle.StateFlag.State_HasFocus:
            pen.fill(option.rect, "hover", radius=6)
        if file.location:
            pen.icon_in(
                QRect(area.right(), area.top(), _REVEAL_WIDTH, area.height()), "folder-open", "pr_open"
            )
        if self.can_edit:
            if _can_take_in(file):
                pen.text_at_right(area.adjusted(0, 0, -6, 0), self.tr("Take in"), "pr_open")
            area.setRight(area.right() - _TAKE_IN_WIDTH)
        pen.text_at_right(area, left_out_reason(file.reason))
        color = "muted" if file.reason in NOT_KEPT else "text"
        pen.text(area, file.path, color, 13, elide=Qt.TextElideMode.ElideMiddle)

    def _reveal(self, number: int) -> None:
        if number < 0 or not (location := self.rows[number].location):
            return
        folder = folder_to_show(location)
        if not folder.is_dir():
            self._context.error_raised.emit(
                self.tr("The folder {path} no longer exists.").format(path=folder)
            )
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder))):
            self._context.error_raised.emit(self.tr("No file manager could open {path}.").format(path=folder))
