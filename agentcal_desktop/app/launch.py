"""The window with its engine and server, from launch to a clean exit."""

import asyncio
import faulthandler
import signal
import sys
from typing import cast

from PySide6.QtCore import QObject, QProcess
from PySide6.QtWidgets import QSystemTrayIcon

from agentcal_desktop.app.opening import (
    Application,
    api_behind,
    engine_behind,
    painted,
    preferences,
    run_with_qt,
)
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.home import Home
from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.services.faults import explaining_faults
from agentcal_desktop.services.instance import AlreadyRunning, Instance
from agentcal_desktop.views.language import apply_language
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.dialogs import Question


def run_window(home: Home, port: int | None, in_tray: bool = False) -> int:
    return run_with_qt(lambda: Launch(home, port, in_tray).run())


class Launch(QObject):
    def __init__(self, home: Home, port: int | None, in_tray: bool = False) -> None:
        super().__init__()
        self._home, self._port, self._in_tray = home, port, in_tray
        self._prefs = preferences(home)
        self._theme = Theme(str(self._prefs.value("theme", "system")), self)
        apply_language(str(self._prefs.value("language")))
        self._quitting = asyncio.Event()
        self._question: Question | None = None

    async def run(self) -> int:
        self._quit_on_signals()
        cast(Application, Application.instance()).quit_requested.connect(self.quit)
        instance = Instance(self._home, kind="window")
        try:
            if not await self._claim(instance):
                return 0
            try:
                with explaining_faults(self._home):
                    await self._serve()
            finally:
                instance.release()
        except (Refusal, OSError) as refusal:
            print(f"agentcal: {refusal}", file=sys.stderr, flush=True)
            await self._ask(Question(None, self.tr("AgentCal cannot open"), str(refusal)))
            return 1
        return 0

    def quit(self) -> None:
        self._quitting.set()
        if self._question:
            self._question.reject()

    async def _claim(self, instance: Instance) -> bool:
        """Whether this launch is the one to run the home's engine."""
        try:
            instance.acquire()
        except AlreadyRunning as other:
            if other.kind == "window":
                await Instance.raise_window(self._home)
                print(self.tr("AgentCal is already open."))
                return False
            words = self.tr(
                "A headless engine (process {pid}) is running on this home. The window can take over "
                "from it; running agents go on."
            ).format(pid=other.pid)
            print(words, flush=True)
            question = Question(None, self.tr("AgentCal is already running"), words, self.tr("Take over"))
            question.accept_button.setFocus()
            if not await self._ask(question):
                return False
            await instance.take_over()
        return True

    async def _ask(self, question: Question) -> bool:
        self._question = question
        try:
            return not self._quitting.is_set() and await question.ask()
        finally:
            self._question = None

    async def _serve(self) -> None:
        # A crash inside Qt raises nothing that could be logged. The handler keeps the file open.
        faulthandler.enable(self._home.crash_file.open("a"))
        window = MainWindow(self._theme, self._prefs, demo=self._home.is_demo)
        window.quit_requested.connect(self.quit)
        if not (self._in_tray and QSystemTrayIcon.isSystemTrayAvailable()):
            window.show()
            await painted(window)
        async with engine_behind(window, self._home, self._theme, self._prefs) as context:
            from agentcal_desktop.services.uncaught import reporting_uncaught

            with reporting_uncaught(context.engine.background):
                window.show_first_page(lambda: self._open_demo(window))
                window.tray.show()
                await painted(window)
                async with api_behind(window, self._port):
                    await self._quitting.wait()

    def _open_demo(self, window: MainWindow) -> None:
        program, *arguments = module_argv("agentcal_desktop")
        arguments += ["--home", str(self._home.root), "--demo", "--port", "0"]
        started, _ = QProcess.startDetached(program, arguments)
        if started:
            window.context.toast(self.tr("The demo is opening in its own window."))
        else:
            window.context.error_raised.emit(self.tr("The demo could not be opened. Run: agentcal --demo"))

    def _quit_on_signals(self) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            if sys.platform == "win32":
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(self.quit))
            else:
                loop.add_signal_handler(number, self.quit)
