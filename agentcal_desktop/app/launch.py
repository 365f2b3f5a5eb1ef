"""The window with its engine and server, from launch to a clean exit."""

import asyncio
import signal
import sys
from typing import cast

from PySide6.QtCore import QObject, QProcess

from agentcal_desktop.app.application import Application
from agentcal_desktop.app.opening import api_behind, engine_behind, painted
from agentcal_desktop.app.shell import Shell
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.services.instance.lock import AlreadyRunning
from agentcal_desktop.services.support.faults import explaining_faults
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.widgets.dialogs import Question


class Launch(QObject):
    def __init__(self, shell: Shell, port: int | None) -> None:
        super().__init__()
        self._shell, self._home, self._port = shell, shell.home, port
        self._quitting = asyncio.Event()
        self._question: Question | None = None

    async def run(self) -> int:
        self._quit_on_signals()
        cast(Application, Application.instance()).quit_requested.connect(self.quit)
        try:
            try:
                if await self._claim():
                    with explaining_faults(self._home):
                        await self._serve(self._shell.open())
            finally:
                self._shell.instance.release()
        except (Refusal, OSError) as refusal:
            print(f"agentcal: {refusal}", file=sys.stderr, flush=True)
            await self._ask(Question(None, self.tr("AgentCal cannot open"), str(refusal)))
            return 1
        return 0

    def quit(self) -> None:
        self._quitting.set()
        if self._question:
            self._question.reject()

    async def _claim(self) -> bool:
        """Whether this launch is the one to run the home's engine."""
        try:
            self._shell.instance.acquire()
        except AlreadyRunning as other:
            from agentcal_desktop.services.instance.handover import raise_window, take_over

            if other.kind == "window":
                await raise_window(self._home)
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
            await take_over(self._shell.instance)
        return True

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

    async def _serve(self, window: MainWindow) -> None:
        window.quit_requested.connect(self.quit)
        if window.isVisible():
            await painted(window)
        async with engine_behind(window, self._home, self._shell.theme, self._shell.prefs) as context:
            from agentcal_desktop.services.support.uncaught import reporting_uncaught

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
