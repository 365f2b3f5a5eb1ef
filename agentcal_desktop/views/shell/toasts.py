"""Short notices at the foot of the page."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame

from agentcal_desktop.views.context import Context, Undo
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.shell.stage import Stage
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import row

_MOST_SHOWN = 3
_WIDEST = 520
_LONGEST_TEXT = 500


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
    """Stacks toasts over the page and clear of the panel, the newest nearest the edge."""

    def __init__(self, context: Context, host: Stage) -> None:
        super().__init__(host)
        self._context, self._host = context, host
        self.shown: list[Toast] = []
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

    def _arrange(self) -> None:
        if room := self._host.uncovered_width:
            edge, upwards = self._host.height() - 64, True  # clear of a page's bar of actions
        else:  # the panel fills the stage, and has its controls at the foot
            room, edge, upwards = self._host.width(), 8, False
        for toast in reversed(self.shown):
            toast.fit(room - 24)
            toast.move((room - toast.width()) // 2, edge - toast.height() if upwards else edge)
            toast.raise_()
            edge += (toast.height() + 8) * (-1 if upwards else 1)
