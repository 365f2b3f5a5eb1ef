import pytest

from tests.support.swarms import Swarm, private_tmux


@pytest.fixture(autouse=True)
def own_tmux_server(clean_environment, monkeypatch):
    with private_tmux(monkeypatch):
        yield


@pytest.fixture
def swarm(repo):
    return Swarm(repo)


@pytest.fixture
async def project(engine, swarm):
    return await swarm.add_to(engine)
