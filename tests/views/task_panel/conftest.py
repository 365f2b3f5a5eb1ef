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
