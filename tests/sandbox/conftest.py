import pytest

from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.confined import WORK


@pytest.fixture
def begin(engine, repo, configure):
    """Starts a task in a project that allows nothing. Keywords are the project's fields."""
    configure(min_free_memory_mb=0, agent_memory_mb=0, retry_backoff_seconds=0)
    scripted_agent(engine)

    async def begin(code=WORK, **fields):
        project = await add_project(engine, repo, **{"sandbox": {}} | fields)
        return add_task(engine, code, project_id=project.id)

    return begin
