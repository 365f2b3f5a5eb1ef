import pytest

from agentcal_desktop.views.task_panel.panel import TaskPanel
from tests.services.pull_requests.conftest import github  # noqa: F401
from tests.support.agents import add_project, scripted_agent
from tests.support.pages import Heard, showing


@pytest.fixture
async def panel(context):
    async with showing(TaskPanel(context), 480, 900) as panel:
        yield panel


@pytest.fixture
def heard(context):
    return Heard(context)


@pytest.fixture
async def project(engine, repo):
    scripted_agent(engine)
    return await add_project(engine, repo)
