from contextlib import asynccontextmanager

import pytest
import qasync
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import apply_language
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.theme import Theme
from tests.support.waiting import until


def qt_loop():
    return qasync.QEventLoop(QApplication.instance() or QApplication([]))


def pytest_asyncio_loop_factories(config, item):
    return {"qt": qt_loop}


def delete_pending():
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(autouse=True)
def no_leaked_windows(qapp):
    """Fails a test that leaves a window open. Give your own to `qtbot.addWidget`, or close them."""
    qapp.setQuitOnLastWindowClosed(False)
    yield
    delete_pending()
    leaked = [widget for widget in qapp.topLevelWidgets() if widget.isVisible()]
    names = [type(widget).__name__ for widget in leaked]
    for widget in leaked:
        widget.hide()
        widget.deleteLater()
    delete_pending()
    assert not names


@pytest.fixture(autouse=True)
def back_to_the_system_language(qapp):
    yield
    apply_language("system")


@pytest.fixture
def theme(qapp):
    theme = Theme("light")
    yield theme
    theme.deleteLater()


@asynccontextmanager
async def context_on(engine, theme):
    context = Context(engine, theme, QSettings(str(engine.home.window_settings), QSettings.Format.IniFormat))
    yield context
    await context.close()


@pytest.fixture
async def context(engine, theme):
    async with context_on(engine, theme) as context:
        yield context


@pytest.fixture
async def idle_context(idle_engine, theme):
    async with context_on(idle_engine, theme) as context:
        yield context


@asynccontextmanager
async def window_on(context):
    window = MainWindow(context.theme, context.prefs)
    window.attach(context)
    window.show_page()
    window.show()
    window.activateWindow()
    await until(window.isActiveWindow)
    yield window
    await window.context.close()
    window.dispose()


@pytest.fixture
async def window(context):
    async with window_on(context) as window:
        yield window


@pytest.fixture
async def idle_window(idle_context):
    async with window_on(idle_context) as window:
        yield window
