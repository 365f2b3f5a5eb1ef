import pytest

from agentcal_desktop.views.diff.view import ChangesView
from tests.support.pages import showing
from tests.views.changes.conftest import heard, project  # noqa: F401


@pytest.fixture
async def view(context):
    async with showing(ChangesView(context), 1000, 700) as view:
        yield view
