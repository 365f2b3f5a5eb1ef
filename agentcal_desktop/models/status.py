"""The queue's counts and the machine's memory, read again after each change."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from agentcal_desktop.models.feed import Feed

if TYPE_CHECKING:
    from agentcal_desktop.services.engine import Engine


class StatusModel(QObject):
    changed = Signal()

    def __init__(self, engine: "Engine", feed: Feed, parent: QObject) -> None:
        super().__init__(parent)
        self._engine = engine
        self.now = engine.system.status()
        self._soon = QTimer(self, singleShot=True, interval=20)  # a burst of commits costs one reading
        self._soon.timeout.connect(self.read)
        feed.committed.connect(self._read_soon)

    def read(self) -> None:
        self.now = self._engine.system.status()
        self.changed.emit()

    def _read_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()
