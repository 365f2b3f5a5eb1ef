import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.widgets.layouts import STRETCH, column
from tests.support.agents import add_project, scripted_agent
from tests.support.landing import Bench
from tests.support.previews import server


@pytest.fixture
async def bench(engine, repo, tmp_path, configure):
    configure(min_free_memory_mb=0, agent_memory_mb=0)
    scripted_agent(engine)
    return Bench(engine, await add_project(engine, repo, run_command=server(), sandbox={}), tmp_path)


@pytest.fixture
def opened(monkeypatch):
    """The addresses that were handed to the desktop."""
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: urls.append(url.toString()))
    return urls


@pytest.fixture
async def host(context):
    """Puts a widget into a window."""
    window = QWidget()
    window.resize(760, 600)

    def hold(widget):
        window.setLayout(column(widget, STRETCH, margins=(16, 16, 16, 16)))
        window.show()
        return widget

    yield hold
    await context.settled()
    window.deleteLater()
