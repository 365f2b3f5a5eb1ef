"""What running the window and taking its picture share: Qt on an asyncio loop, and a quick first paint."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import qasync
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication

from agentcal_desktop.app.application import Application
from agentcal_desktop.home import Home
from agentcal_desktop.services.backend.backend import Backend
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.theme import Theme

if TYPE_CHECKING:
    from agentcal_desktop.services.api.server import ApiServer

# A window that opens minimised, or on another desktop, is not painted; the engine must start all the same.
_PAINT_PATIENCE_S = 1
_MOST_WORKERS = 10


def run_with_qt(main: Callable[[], Coroutine[Any, Any, int]]) -> int:
    application = QApplication.instance() or Application()
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
        # qasync's own starts ten threads and uses them in turn, so that each grows a heap of its own.
        runner.get_loop().set_default_executor(ThreadPoolExecutor(_MOST_WORKERS))
        return runner.run(main())


async def painted(window: MainWindow) -> None:
    done = asyncio.Event()
    window.painted.connect(lambda: done.set(), Qt.ConnectionType.SingleShotConnection)
    window.update()
    with suppress(TimeoutError):
        await asyncio.wait_for(done.wait(), _PAINT_PATIENCE_S)


@asynccontextmanager
async def engine_behind(
    window: MainWindow, home: Home, theme: Theme, prefs: QSettings, *, as_guest: bool = False
) -> AsyncIterator[Context]:
    """Opens the store and gives it to the window. Starts nothing. On leaving, the window goes first.

    A guest does not hold the home, so another engine may be writing: it only reads.
    """
    # Importing makes a great many objects that live for good; searching them for garbage only costs time.
    from agentcal_desktop.services.engine import Engine

    gc.freeze()
    engine = Engine(home, as_guest=as_guest)
    try:
        if home.is_demo and not as_guest:
            from agentcal_desktop.services.demo.home import prepare_demo

            await prepare_demo(engine)
        context = Context(Backend(engine), theme, prefs)
        window.attach(context)
        try:
            yield context
        finally:
            window.hide()
            await window.context.close()
            window.dispose()
    finally:
        await engine.stop()


@asynccontextmanager
async def api_behind(window: MainWindow, port: int | None) -> AsyncIterator["ApiServer"]:
    """Starts the engine and its server. Their imports take half a second, in which the window stays alive."""
    module = await asyncio.to_thread(import_module, "agentcal_desktop.services.api.server")
    server: ApiServer = module.ApiServer(window.context.engine, on_raise=window.come_forward)
    await server.start(port)
    gc.freeze()
    try:
        if server.notice:
            window.context.toast(server.notice)
        yield server
    finally:
        await server.stop()
