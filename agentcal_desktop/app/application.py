"""The Qt application, and the preferences that it keeps in a home."""

import sys

from PySide6.QtCore import QEvent, QSettings, Signal
from PySide6.QtWidgets import QApplication

from agentcal_desktop.app.garbage import collect_only_on_this_thread
from agentcal_desktop.home import Home


class Application(QApplication):
    quit_requested = Signal()

    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.setApplicationName("AgentCal")
        self.setDesktopFileName("agentcal")
        self.setQuitOnLastWindowClosed(False)  # quitting there would skip the engine's clean-up
        collect_only_on_this_thread()

    def event(self, event: QEvent) -> bool:
        """Qt's own handling of a Quit from the dock or the session would stop the loop before the clean-up."""
        if event.type() != QEvent.Type.Quit:
            return super().event(event)
        self.quit_requested.emit()
        return True


def preferences(home: Home) -> QSettings:
    return QSettings(str(home.window_settings), QSettings.Format.IniFormat)
