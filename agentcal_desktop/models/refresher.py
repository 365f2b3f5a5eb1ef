"""Rereads a page's data after changes, but only while somebody looks."""

from PySide6.QtCore import QEvent, QObject, QTimer, Signal

_MINUTE_MS = 60_000


class Refresher(QObject):
    """`due` fires when the page is shown, `delay_ms` after a change, and each minute, as the clock moves."""

    due = Signal()

    def __init__(self, page: QObject, delay_ms: int) -> None:
        super().__init__(page)
        self._delay_ms = delay_ms
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.now)
        page.installEventFilter(self)

    def soon(self) -> None:
        if self._timer.isActive() and self._timer.remainingTime() > self._delay_ms:
            self._timer.start(self._delay_ms)

    def now(self) -> None:
        if self._timer.isActive():
            self._timer.start(_MINUTE_MS)
            self.due.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Show:
            self._timer.start(_MINUTE_MS)
            self.due.emit()
        elif event.type() is QEvent.Type.Hide:
            self._timer.stop()
        return False
