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
def events_only_on_the_loop(monkeypatch):
    """Between a test's phases pytest-qt would pump Qt's events, and so run the engine with no loop."""
    monkeypatch.setattr("pytestqt.plugin._process_events", lambda: None)
