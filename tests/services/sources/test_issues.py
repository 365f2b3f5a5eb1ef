import re
import time

import pytest
from aiohttp import web

from agentcal_desktop.services.features.forges.inputs import ForgeInput
from agentcal_desktop.services.features.sources.inputs import SourceInput
from agentcal_desktop.services.support.inputs import ProjectInput, TaskInput
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.task_details import OriginDetails
from tests.support import github_description as description
from tests.support.agents import script, scripted_agent
from tests.support.gitea import gitea  # noqa: F401
from tests.support.github import TOKEN, GitHub
from tests.support.repos import git
from tests.support.sources import proposals, tasks_of
from tests.support.waiting import reaches


class GitHubIssues(GitHub):
    def add(self, number, *labels, **values):
        issue = {
            "number": number,
            "title": f"Issue {number}",
            "state": "open",
            "body": None,
            "html_url": f"{self.url}/acme/app/issues/{number}",
            "labels": ["agent", *labels],
        }
        self.issues.append(issue | values)
        return self.issues[-1]

    def add_source(self, engine, **fields):
        given = {"kind": "github", "url": self.url, "repository": "acme/app", "labels": ["agent"]}
        return engine.sources.create(SourceInput.parse(given | {"token": TOKEN} | fields))

    def _answer(self, name, place, query, body):
        if name != "issues/list-for-repo":
            return super()._answer(name, place, query, body)
        return 200, [
            one for one in self.issues if one["state"] == query["state"] and query["labels"] in one["labels"]
        ]

    async def _unknown(self, request):
        """One issue has the schema of an item of the list."""
        if not (asked := re.fullmatch(r"/api/v3/repos/acme/app/issues/(\d+)", request.path)):
            return await super()._unknown(request)
        if not (found := [one for one in self.issues if one["number"] == int(asked[1])]):
            return web.json_response(description.error("This issue was deleted"), status=410)
        listing = description.DESCRIPTION["paths"]["/repos/{owner}/{repo}/issues"]["get"]
        return web.json_response(description.reply(listing, 200, found)[0])


@pytest.fixture
async def github(project, tmp_path):
    server = await GitHubIssues(tmp_path / "github").start()
    server.page_size = 2
    yield server
    await server.stop()
    assert not server.faults and not server.elsewhere_heard


def closes(engine, task):
    with engine.store.read() as session:
        return OriginDetails.of(session.get(TaskRow, task.id)).closes


async def test_labelled_issues_on_every_page_become_tasks(engine, github):
    source = github.add_source(engine)
    assert (await engine.sources.scan(source.id)).error is None  # an empty page
    github.link_origin = github.elsewhere
    github.add(1, "Priority: High", body="Steps:\r\n1. Log in")
    github.add(2, pull_request={})
    github.add(3, labels=["wontfix"])
    for number in (4, 5, 6):
        github.add(number)
    assert (await engine.sources.scan(source.id)).created == 4

    tasks = tasks_of(engine)
    first = tasks["Issue 1"]
    assert sorted(task.external_id for task in tasks.values()) == ["1", "4", "5", "6"]
    assert (first.priority, first.source_url) == ("high", f"{github.url}/acme/app/issues/1")
    assert "Steps:\n1. Log in" in first.description.partition("quoted material")[2]
    assert closes(engine, first) == 1
    assert (await engine.sources.scan(source.id)).created == 0
    assert [status for _, status in github.calls[-3:]] == [304] * 3


async def test_only_an_issue_that_is_closed_withdraws_a_task_that_has_not_started(engine, github):
    closed, accepted, started, unlabelled, deleted = (github.add(number) for number in range(1, 6))
    source = github.add_source(engine)
    await engine.sources.scan(source.id)
    tasks = tasks_of(engine)
    engine.inbox.answer(proposals(engine)["Issue 2"].id, "accept")
    with engine.store.write() as transaction:  # it waits for a second attempt
        transaction.task(tasks["Issue 3"].id).started_at = transaction.now
    closed["state"] = accepted["state"] = started["state"] = "closed"
    unlabelled["labels"] = []
    github.issues.remove(deleted)

    github.refusal = (502, "Bad gateway", {})
    assert (await engine.sources.scan(source.id)).withdrawn == 0
    github.refusal = None
    assert (await engine.sources.scan(source.id)).withdrawn == 3
    assert {title for title, task in tasks_of(engine).items() if task.status == "queued"} == {
        "Issue 3",
        "Issue 4",
    }


async def test_a_refused_token_and_a_rate_limit_are_shown(engine, github):
    github.add(1)
    source = github.add_source(engine, token="ghp_wrong")
    error = (await engine.sources.scan(source.id)).error
    assert "401" in error and "ghp_" not in error

    engine.sources.update(source.id, SourceInput(token=TOKEN))
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 900)}
    github.refusal = (429, "API rate limit exceeded", spent)
    for _ in range(2):
        assert "rate limit" in (await engine.sources.scan(source.id)).error
    assert [status for _, status in github.calls] == [401, 429]


async def test_a_short_rate_limit_is_waited_out(engine, github):
    async def relent(_name):
        github.refusal = None

    github.add(1)
    github.refusal, github.after = (403, "Secondary rate limit", {"Retry-After": "1"}), relent
    assert (await engine.sources.scan(github.add_source(engine).id)).created == 1


async def test_an_issue_of_another_repository_is_not_closed_by_number(engine, github, repo):
    git(repo, "remote", "add", "origin", f"{github.url}/acme/fork.git")
    github.add(1)
    await engine.sources.scan(github.add_source(engine).id)
    assert closes(engine, tasks_of(engine)["Issue 1"]) is None


async def test_a_fork_closes_the_issues_of_its_upstream(engine, project, github, repo):
    git(repo, "remote", "add", "origin", github.fork_url)
    git(repo, "remote", "add", "upstream", github.remote_url)
    await engine.projects.update(project.id, ProjectInput(upstream_remote="upstream"))
    github.add(1)
    await engine.sources.scan(github.add_source(engine).id)
    assert closes(engine, tasks_of(engine)["Issue 1"]) == 1


async def test_from_an_issue_on_a_real_gitea_to_its_pull_request(engine, project, repo, gitea):  # noqa: F811
    path = "/repos/owner/app"
    gitea.call("POST", "/user/repos", {"name": "app", "private": True})
    remote = f"{gitea.url}/owner/app.git"
    git(repo, "push", "-q", remote.replace("://", f"://owner:{gitea.tokens['owner']}@"), "main")
    git(repo, "remote", "add", "origin", remote)
    label = gitea.call("POST", f"{path}/labels", {"name": "需要 agent", "color": "#00aabb"})["id"]
    for title in ("修复登录", "Closed later", "Third", "No label"):
        gitea.call(
            "POST", f"{path}/issues", {"title": title, "labels": [] if title == "No label" else [label]}
        )
    forge = {"kind": "gitea", "api_url": gitea.url, "token": gitea.tokens["owner"]}
    engine.forges.create(ForgeInput.parse(forge))
    given = {"kind": "gitea", "url": gitea.url, "repository": "owner/app", "labels": ["misspelt"]}
    source = engine.sources.create(SourceInput.parse(given))  # it borrows the forge's token
    scan = await engine.sources.scan(source.id)
    assert (scan.created, scan.error) == (0, None)
    engine.sources.update(source.id, SourceInput(labels=["需要 agent"]))
    await engine.sources.scan(source.id)
    assert set(proposals(engine)) == {"修复登录", "Closed later", "Third"}

    scripted_agent(engine)
    await engine.projects.update(project.id, ProjectInput(delivery="pull_request"))
    task = tasks_of(engine)["修复登录"]
    engine.tasks.update(task.id, TaskInput(description=script("write('fix', 'done')")))
    engine.inbox.answer(proposals(engine)["修复登录"].id, "accept")
    number = (await reaches(engine, task, "pr_open")).pr_number
    assert "Closes #1" in gitea.call("GET", f"{path}/pulls/{number}")["body"]

    gitea.call("POST", f"{path}/issues/{number}/labels", {"labels": [label]})
    for closed in (1, 2):
        gitea.call("PATCH", f"{path}/issues/{closed}", {"state": "closed"})
    scan = await engine.sources.scan(source.id)
    assert (scan.created, scan.withdrawn, scan.error) == (0, 1, None)
    assert list(proposals(engine)) == ["Third"] and engine.tasks.get(task.id).status == "pr_open"
