from datetime import timedelta

import pytest

from agentcal_desktop.services.features.forges.inputs import ForgeInput
from agentcal_desktop.services.support.inputs import ProjectInput
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.gitea import gitea  # noqa: F401
from tests.support.github import TOKEN, GitHub
from tests.support.repos import git
from tests.support.waiting import reaches


@pytest.fixture
async def github(tmp_path):
    server = await GitHub(tmp_path / "github").start()
    yield server
    await server.stop()
    assert not server.faults


class Flow:
    """A project that delivers to the stand-in for GitHub. Tests ask for each look after the first."""

    def __init__(self, engine, project):
        self.engine, self.project = engine, project

    async def opened(self, code='write("a.txt", "A" + later)', **fields):
        return await self.settled(add_task(self.engine, code, **fields))

    async def settled(self, task, status="pr_open"):
        await reaches(self.engine, task, status)
        return await self.look(task)

    async def look(self, task):
        await self.engine.pull_requests.refresh(task.id)
        return self.engine.tasks.get(task.id)

    async def merges_by_itself(self, **fields):
        self.engine.pull_requests.pace.ci_shows_up = timedelta(0)
        await self.change(auto_merge=True, **fields)

    def problem(self, task):
        return self.engine.pull_requests.get(task.id).problem

    async def change(self, **fields):
        await self.engine.projects.update(self.project.id, ProjectInput.parse(fields))


@pytest.fixture
async def project(idle_engine, github, repo):
    git(repo, "push", "-q", str(github.bare), "main")
    git(repo, "remote", "add", "origin", github.remote_url)
    scripted_agent(idle_engine)
    idle_engine.forges.create(ForgeInput.parse({"api_url": github.url, "token": TOKEN}))
    return await add_project(idle_engine, repo, delivery="pull_request")


@pytest.fixture
def flow(engine, project):
    pace = engine.pull_requests.pace
    pace.first = pace.while_ci_runs = pace.slowest = timedelta(hours=1)
    return Flow(engine, project)
