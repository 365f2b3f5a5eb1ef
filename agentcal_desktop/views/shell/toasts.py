"""Short notices at the foot of the page."""

from PySide6.QtCore import QObject, QPoint, QRect, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QWidget

from agentcal_desktop.views.context import Context, Undo
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.shell.stage import Stage
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.feet import keeps_toasts_above
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import row

_MOST_SHOWN = 3
_WIDEST = 520
_LONGEST_TEXT = 500
_GAP = 8


async def _run(undo: Undo) -> None:
    await undo()


class Toast(QFrame):
    dismissed = Signal(object)

    def __init__(self, context: Context, text: str, undo: Undo | None, *, error: bool) -> None:
        super().__init__()
        self._context, self.text, self.undo_action = context, text, undo
        self.setProperty("error", error)
        shortened = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
        self._label = Label(shortened, wrap=True, selectable=True)
        close = IconButton(context.theme, "x", self.tr("Dismiss"), color="failed" if error else "on_inverse")
        close.clicked.connect(self.dismiss)
        self._row = row(self._label, close, spacing=4, margins=(14, 6, 6, 6))
        if undo:
            button = Button(self.tr("Undo"), "ghost")
            button.clicked.connect(self.undo)
            self._row.insertWidget(1, button)
        self.setLayout(self._row)
        reading_time = max(10_000 if error or undo else 4000, 70 * len(shortened))
        self._timer = QTimer(self, interval=reading_time)
        self._timer.timeout.connect(self._expire)
        self._timer.start()

    def fit(self, room: int) -> None:
        self._label.ensurePolished()
        words = self._label.fontMetrics().horizontalAdvance(self._label.text())
        width = min(self._row.minimumSize().width() + words + 12, _WIDEST, room)
        self.resize(width, max(40, self.heightForWidth(width)))

    def undo(self) -> None:
        self.dismiss()
        if self.undo_action:
            self._context.launch(_run(self.undo_action))

    def dismiss(self) -> None:
        self._timer.stop()
        self.hide()
        self.dismissed.emit(self)
        self.deleteLater()

    def _expire(self) -> None:
        if not self.underMouse():
            self.dismiss()


class Toasts(QObject):
    """Stacks toasts over the page, the newest lowest, clear of the panel and of every button."""

    def __init__(self, context: Context, host: Stage) -> None:
        super().__init__(host)
        self._context, self._host = context, host
        self.shown: list[Toast] = []
        self._watch = QTimer(self, interval=250)  # a page may put a button under a toast that is showing
        self._watch.timeout.connect(self._make_way)
        host.arranged.connect(self._arrange)
        context.toast_requested.connect(self._add)
        context.error_raised.connect(self._add_error)

    def undo_latest(self) -> None:
        if undoable := [toast for toast in self.shown if toast.undo_action]:
            undoable[-1].undo()

    def _add_error(self, text: str) -> None:
        self._add(translated(text), None, error=True)

    def _add(self, text: str, undo: Undo | None, *, error: bool = False) -> None:
        for repeat in [toast for toast in self.shown if toast.text == text and not toast.undo_action]:
            repeat.dismiss()
        if len(self.shown) == _MOST_SHOWN:
            self.shown[0].dismiss()
        toast = Toast(self._context, text, undo, error=error)
        toast.setParent(self._host)
        toast.dismissed.connect(self._remove)
        self.shown.append(toast)
        toast.show()
        self._arrange()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(toast, text))

    def _remove(self, toast: Toast) -> None:
        self.shown.remove(toast)
        self._arrange()

    def _make_way(self) -> None:
        if not any(toast.underMouse() for toast in self.shown):
            self._arrange()

    def _arrange(self) -> None:
        (self._watch.start if self.shown else self._watch.stop)()
        room = self._host.uncovered_width or self._host.width()
        taken = self._controls() if self.shown else []
        for toast in reversed(self.shown):
            toast.fit(room - 24)
            toast.move(self._free_place(toast, room, taken))
            toast.raise_()
            taken.append(toast.geometry())

    def _free_place(self, toast: Toast, room: int, taken: list[QRect]) -> QPoint:
        """The lowest place that is free: in the middle, or failing that at a side."""
        spare, lowest = room - toast.width(), self._host.height() - 3 * _GAP
        for left in (spare // 2, _GAP, spare - _GAP):
            place = QRect(left, lowest - toast.height(), toast.width(), toast.height())
            while tops := [
                area.top() for area in taken if area.intersects(place.adjusted(0, 0, 0, _GAP - 1))
            ]:
                place.moveTop(min(tops) - _GAP - toast.height())
            if place.top() >= 0:
                return place.topLeft()
        above = sum(other.height() + _GAP for other in self.shown[self.shown.index(toast) :])
        return QPoint(spare // 2, lowest - above)

    def _controls(self) -> list[QRect]:
        return [
            widget.visibleRegion().boundingRect().translated(widget.mapTo(self._host, QPoint()))
            for widget in self._host.findChildren(QWidget)
            if widget.isVisible()
            and (isinstance(widget, QAbstractButton) or keeps_toasts_above(widget))
            and widget.window() is self._host.window()
            and not isinstance(widget.parent(), Toast)
        ]
