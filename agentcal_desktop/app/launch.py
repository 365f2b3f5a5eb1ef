"""The window with its engine and server, from launch to a clean exit."""

import asyncio
import faulthandler
import signal
import sys
from typing import cast

from PySide6.QtCore import QObject, QProcess
from PySide6.QtWidgets import QSystemTrayIcon

from agentcal_desktop.app.application import Application, preferences
from agentcal_desktop.app.opening import api_behind, engine_behind, painted, run_with_qt
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.home import Home
from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.services.instance.crashes import forget_crash, last_crash
from agentcal_desktop.services.instance.handover import acquire_or_raise_window, take_over
from agentcal_desktop.services.instance.lock import AlreadyRunning, Instance
from agentcal_desktop.services.instance.standby import Standby
from agentcal_desktop.services.support.faults import explaining_faults
from agentcal_desktop.services.support.uncaught import reporting_uncaught
from agentcal_desktop.views.language import apply_language, translated
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.dialogs import Question
from agentcal_desktop.views.words import moment_text


def run_window(home: Home, port: int | None, in_tray: bool) -> int:
    return run_with_qt(lambda: Launch(home, port, in_tray).run())


class Launch(QObject):
    def __init__(self, home: Home, port: int | None, in_tray: bool = False) -> None:
        super().__init__()
        self._home, self._port, self._in_tray = home, port, in_tray
        self._instance = Instance(home, "window")
        self._standby = Standby(home, port)
        self._prefs = preferences(home)
        self._theme = Theme(str(self._prefs.value("theme", "system")))
        apply_language(str(self._prefs.value("language")))
        self._quitting = asyncio.Event()
        self._question: Question | None = None

    async def run(self) -> int:
        self._quit_on_signals()
        cast(Application, Application.instance()).quit_requested.connect(self.quit)
        try:
            try:
                if await self._claim() and not self._quitting.is_set():
                    with explaining_faults(self._home):
                        self._prepare_for_crash()
                        await self._serve()
            finally:
                self._standby.dismiss()
                self._instance.release()
        except (Refusal, OSError) as refusal:
            print(f"agentcal: {refusal}", file=sys.stderr, flush=True)
            await self._ask(Question(None, self.tr("AgentCal cannot open"), translated(str(refusal))))
            return 1
        return 0

    def quit(self) -> None:
        self._standby.dismiss()  # first, so that a crash on the way out leaves nothing running
        self._quitting.set()
        if self._question:
            self._question.reject()

    async def _claim(self) -> bool:
        """Whether this launch gets to run the home's engine."""
        try:
            await acquire_or_raise_window(self._instance)
        except AlreadyRunning as other:
            if other.kind == "window":
                print(self.tr("AgentCal is already open."))
                return False
            if other.kind == "headless" and not await self._may_take_over(other.pid):
                return False
            await take_over(self._instance)
        return True

    async def _may_take_over(self, pid: int | None) -> bool:
        words = self.tr(
            "A headless engine (process {pid}) is running on this home. The window can take over "
            "from it; running agents go on."
        ).format(pid=pid)
        print(words, flush=True)
        question = Question(None, self.tr("AgentCal is already running"), words, self.tr("Take over"))
        question.accept_button.setFocus()
        return await self._ask(question)

    async def _ask(self, question: Question) -> bool:
        if self._quitting.is_set():
            return False
        answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        question.finished.connect(lambda result: None if answer.done() else answer.set_result(bool(result)))
        question.open()
        self._question = question
        try:
            return await answer
        finally:
            self._question = None

    def _prepare_for_crash(self) -> None:
        # A crash inside Qt raises nothing that could be logged. The handler keeps the file open.
        faulthandler.enable(self._home.crash_file.open("a"))
        if not self._home.is_demo:
            self._standby.start()

    async def _serve(self) -> None:
        window = MainWindow(self._theme, self._prefs, demo=self._home.is_demo)
        window.quit_requested.connect(self.quit)
        async with engine_behind(window, self._home, self._theme, self._prefs) as engine:
            with reporting_uncaught(engine.background):
                window.show_first_page(lambda: self._open_demo(window))
                window.tray.show()
                if not (self._in_tray and QSystemTrayIcon.isSystemTrayAvailable()):
                    window.show()
                    await painted(window)
                async with api_behind(window, engine, self._port):
                    self._report_last_crash(window)
                    await self._quitting.wait()

    def _report_last_crash(self, window: MainWindow) -> None:
        if self._quitting.is_set() or not (crash := last_crash(self._home)):
            return
        if crash.taken_over:
            words = self.tr(
                "The window closed unexpectedly ({when}). A headless engine took over, so the queue went on."
            )
        else:
            words = self.tr(
                "The window closed unexpectedly ({when}). Running agents went on, but queued tasks had to wait."
            )
        details = self.tr("The details are in {path}").format(path=self._home.crash_file)
        text = f"{words.format(when=moment_text(crash.at))}\n\n{details}"
        Question(window, self.tr("AgentCal has recovered"), text).open()
        forget_crash(self._home)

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
        if sys.platform == "win32":
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK):
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(self.quit))
        else:
            loop.add_signal_handler(signal.SIGINT, self.quit)
            loop.add_signal_handler(signal.SIGTERM, self.quit)
            if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # `nohup` ignores it
                loop.add_signal_handler(signal.SIGHUP, self.quit)
