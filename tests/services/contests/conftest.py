import pytest

from tests.support.agents import add_project, scripted_agent
from tests.support.landing import Bench


@pytest.fixture
async def bench(engine, repo, tmp_path):
    scripted_agent(engine)
    return Bench(engine, await add_project(engine, repo), tmp_path)
