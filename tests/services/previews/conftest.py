import pytest

from tests.support.agents import add_project, scripted_agent
from tests.support.landing import Bench
from tests.support.previews import server


@pytest.fixture
async def bench(engine, repo, tmp_path, configure):
    configure(min_free_memory_mb=0, agent_memory_mb=0)
    scripted_agent(engine)
    (signals := tmp_path / "signals").mkdir()
    project = await add_project(engine, repo, run_command=server(), sandbox={"folders": [str(signals)]})
    made = Bench(engine, project, signals)
    made.signals = signals
    return made
