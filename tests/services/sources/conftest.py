import pytest

from tests.support.agents import add_project
from tests.support.sentry import sentry_server


@pytest.fixture
async def project(engine, repo):
    return await add_project(engine, repo)


@pytest.fixture
async def sentry(project):
    async with sentry_server() as sentry:
        yield sentry
