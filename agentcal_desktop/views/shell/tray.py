"""The tray icon: how many tasks run and how many need the user, also while the window is closed."""

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.models.status import StatusModel
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.shell.commands import toggle_pause
from agentcal_desktop.views.theme import Theme

_SIDE = 64


def _icon(theme: Theme, count: int, tone: str) -> QIcon:
    """The app's icon, or a count on a filled tile, which is legible on a light or a dark panel."""
    if not count:
        return QIcon(str(RESOURCES / "app-icon.svg"))
    pixmap = QPixmap(2 * _SIDE, 2 * _SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(2, 2)
        tile = QRectF(2, 2, _SIDE - 4, _SIDE - 4)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color(tone))
        painter.drawRoundedRect(tile, 14, 14)
        painter.setPen(theme.color("page"))
        painter.setFont(theme.font(46 if count < 10 else 38, 700))
        painter.drawText(tile, Qt.AlignmentFlag.AlignCenter, str(min(count, 99)))
    return QIcon(pixmap)


class Tray(QSystemTrayIcon):
    open_requested = Signal()
    waiting_requested = Signal()
    quit_requested = Signal()

    def __init__(self, context: Context, status: StatusModel, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._status, self._name = context, status, name
        self._shown: tuple[int, int, bool] | None = None
        self.menu = menu = QMenu()
        self.destroyed.connect(menu.deleteLater)
        self._running = menu.addAction("", self.open_requested.emit)
        self._waiting = menu.addAction("", self.waiting_requested.emit)
        menu.addSeparator()
        menu.addAction(self.tr("Open AgentCal"), self.open_requested.emit)
        menu.addAction(self.tr("New task"), self._new_task)
        self._pause = menu.addAction("", lambda: toggle_pause(context))
        menu.addSeparator()
        menu.addAction(self.tr("Quit"), self.quit_requested.emit)
        self.setContextMenu(menu)
        self.activated.connect(self._activate)
        status.changed.connect(self._show_counts)
        self._show_counts()

    def _activate(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason != QSystemTrayIcon.ActivationReason.Context:
            self.open_requested.emit()

    def _new_task(self) -> None:
        self.open_requested.emit()
        self._context.new_task()

    def _show_counts(self) -> None:
        status = self._status.now
        running, paused = (status.tasks.running, status.paused) if status else (0, False)
        waiting = self._status.waiting_count
        counts = running, waiting, paused
        if counts == self._shown:
            return
        self._shown = counts
        self.setIcon(_icon(self._context.theme, waiting or running, "needs_you" if waiting else "running"))
        self._running.setText(self.tr("Running: {count}").format(count=running))
        self._waiting.setText(self.tr("Needs you: {count}").format(count=waiting))
        self._waiting.setEnabled(waiting > 0)
        self._pause.setText(self.tr("Resume the queue") if paused else self.tr("Pause the queue"))
        lines = [self._name, self._running.text(), self._waiting.text()]
        self.setToolTip("\n".join([*lines, self.tr("The queue is paused")] if paused else lines))
