"""The first moments of a launch: the empty window goes up before asyncio and the engine are imported."""

import faulthandler
from contextlib import suppress

from PySide6.QtWidgets import QSystemTrayIcon

from agentcal_desktop.app.application import Application, preferences
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.home import Home
from agentcal_desktop.services.instance.lock import Instance
from agentcal_desktop.views.language import apply_language
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.theme import Theme


def run_window(home: Home, port: int | None, in_tray: bool = False) -> int:
    application = Application()
    shell = Shell(home, in_tray)
    with suppress(Refusal, OSError):  # the launch tries again, and then says what is in the way
        shell.open()
    application.processEvents()

    from agentcal_desktop.app.launch import Launch
    from agentcal_desktop.app.opening import run_with_qt

    return run_with_qt(lambda: Launch(shell, port).run())


class Shell:
    def __init__(self, home: Home, in_tray: bool = False) -> None:
        self.home, self._in_tray = home, in_tray
        self.instance = Instance(home, kind="window")
        self.prefs = preferences(home)
        self.theme = Theme(str(self.prefs.value("theme", "system")))
        apply_language(str(self.prefs.value("language")))
        self._window: MainWindow | None = None

    def open(self) -> MainWindow:
        """Takes the home and shows the window, unless that is done. Raises `AlreadyRunning`."""
        if self._window is None:
            self.instance.acquire()
            # A crash inside Qt raises nothing that could be logged. The handler keeps the file open.
            faulthandler.enable(self.home.crash_file.open("a"))
            self._window = MainWindow(self.theme, self.prefs, demo=self.home.is_demo)
            if not (self._in_tray and QSystemTrayIcon.isSystemTrayAvailable()):
                self._window.show()
        return self._window
