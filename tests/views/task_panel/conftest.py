import asyncio

import pytest

from agentcal_desktop.views.task_panel.panel import TaskPanel
from tests.support.waiting import until


@pytest.fixture
async def panel(context):
    panel = TaskPanel(context)
    context.selection_changed.connect(lambda task_id: panel.show_task(task_id) if task_id else panel.hide())
    panel.resize(480, 900)
    panel.show()
    panel.activateWindow()
    await until(panel.isActiveWindow)
    yield panel
    panel.close()
    panel.deleteLater()


@pytest.fixture
def errors(context):
    shown = []
    context.error_raised.connect(shown.append)
    return shown


@pytest.fixture(autouse=True)
def callbacks_find_their_loop(monkeypatch):
    """Between a test's phases, pytest-qt and qasync pump Qt's events with no loop marked as running."""
    run = asyncio.Handle._run

    def run_on_loop(handle):
        before = asyncio._get_running_loop()
        asyncio._set_running_loop(handle._loop)
        try:
            run(handle)
        finally:
            asyncio._set_running_loop(before)

    monkeypatch.setattr(asyncio.Handle, "_run", run_on_loop)
