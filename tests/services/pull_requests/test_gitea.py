from datetime import timedelta

import pytest

from agentcal_desktop.services.features.forges.inputs import ForgeInput
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.repos import git
from tests.support.waiting import reaches, until

REPOSITORY = "/repos/owner/app"


@pytest.mark.timeout(300)
async def test_from_task_to_merge_and_on_to_the_dependent(gitea, engine, tmp_path):
    gitea.call(
        "POST", "/user/repos", {"name": "app", "auto_init": True, "default_branch": "main", "private": True}
    )
    for name, permission in (("reader", "read"), ("writer", "write")):
        gitea.add_user(name)
        gitea.call("PUT", f"{REPOSITORY}/collaborators/{name}", {"permission": permission})
    url, repo = f"{gitea.url}/owner/app.git", tmp_path / "clone"
    git(tmp_path, "clone", "-q", url.replace("://", f"://owner:{gitea.tokens['owner']}@"), str(repo))
    git(repo, "remote", "set-url", "origin", url)
    hosts, pace = engine.forges, engine.pull_requests.pace
    pace.first = pace.while_ci_runs = pace.slowest = timedelta(seconds=0.4)
    forge = hosts.create(
        ForgeInput.parse({"kind": "Forgejo", "api_url": gitea.url, "token": gitea.tokens["owner"]})
    )
    assert (await hosts.test(forge.id)).login == "owner"
    scripted_agent(engine)
    await add_project(engine, repo, delivery="pull_request", merge_method="squash")

    def report(task, **states):
        for context, state in states.items():
            status = {"context": context, "state": state, "description": f"{context} says {state}"}
            gitea.call("POST", f"{REPOSITORY}/statuses/{task.head_commit}", status)

    async def moved_on(task):
        await until(lambda: engine.pull_requests.get(task.id).head != task.head_commit, 90)
        return await reaches(engine, task, "pr_open")

    parent = add_task(engine, 'write("a.txt", "fixed" if "tests says failure" in later else "broken")')
    code = 'assert open("a.txt").read() != "broken"; write("a.txt", "child"); write("heard.txt", later)'
    child = add_task(engine, code, depends_on=[parent.id])
    parent = await reaches(engine, parent, "pr_open", seconds=90)
    assert parent.pr_url == f"{gitea.url}/owner/app/pulls/1"
    report(parent, tests="failure", lint="success", types="success")
    parent = await moved_on(parent)
    assert git(repo, "show", f"{parent.head_commit}:a.txt") == "fixed"
    assert engine.tasks.get(child.id).waiting.reason == "dependency"

    report(parent, lint="pending", types="success", tests="success")
    await until(lambda: len(engine.pull_requests.get(parent.id).checks) == 3)
    report(parent, lint="success")
    child = await reaches(engine, child, "pr_open", seconds=90)
    assert engine.tasks.get(parent.id).ci_status == "passing"
    assert gitea.call("GET", f"{REPOSITORY}/pulls/2")["base"]["ref"] == parent.branch

    for name in ("reader", "writer"):
        comments = [{"path": "a.txt", "body": f"A line by the {name}", "new_position": 1}]
        review = {"event": "REQUEST_CHANGES", "body": f"From the {name}", "comments": comments}
        gitea.call("POST", f"{REPOSITORY}/pulls/2/reviews", review, name)
    child = await moved_on(child)
    heard = git(repo, "show", f"{child.head_commit}:heard.txt")
    assert "A line by the writer" in heard and "reader" not in heard

    parent = await engine.changes.merge(parent.id)
    assert parent.status == "completed" and parent.merged_at
    child = await moved_on(child)
    assert gitea.call("GET", f"{REPOSITORY}/pulls/2")["base"]["ref"] == "main"
    assert git(repo, "rev-parse", f"{child.head_commit}~2") == git(repo, "rev-parse", "origin/main")

    gitea.call("PATCH", f"{REPOSITORY}/pulls/2", {"state": "closed"})
    assert "closed" in (await reaches(engine, child, "failed")).error
    assert len(gitea.call("GET", f"{REPOSITORY}/pulls?state=all&page=2")) == 0
    repository = (await hosts.link(engine.projects.all()[0])).repository
    assert (await repository.find(parent.branch, [])).state == "merged"
