import pytest

from tests.support.agents import add_project, scripted_agent
from tests.support.repos import make_repo


@pytest.fixture
async def shop(idle_engine, repo, configure):
    configure(min_free_memory_mb=0, agent_memory_mb=0, retry_backoff_seconds=0, keep_awake=False)
    scripted_agent(idle_engine)
    return await add_project(idle_engine, repo, name="shop")


@pytest.fixture
async def bank(idle_engine, shop, tmp_path):
    return await add_project(idle_engine, make_repo(tmp_path / "bank"))
