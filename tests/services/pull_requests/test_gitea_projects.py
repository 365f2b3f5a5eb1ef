"""Forks, branch rules and Git LFS on a real Gitea."""

import shutil
from datetime import timedelta

import pytest

from agentcal_desktop.services.features.forges.inputs import ForgeInput
from agentcal_desktop.services.support.inputs import ProjectInput
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until

REPOSITORY = "/repos/owner/app"

pytestmark = pytest.mark.timeout(300)
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed.")


def with_login(gitea, path="owner/app"):
    return f"{gitea.url}/{path}.git".replace("://", f"://owner:{gitea.tokens['owner']}@")


def publish(gitea, repo):
    gitea.call("POST", "/user/repos", {"name": "app", "default_branch": "main", "private": True})
    git(repo, "push", "-q", with_login(gitea), "main")
    git(repo, "remote", "add", "origin", f"{gitea.url}/owner/app.git")


async def deliver_as(user, gitea, engine, repo, **fields):
    pace = engine.pull_requests.pace
    pace.first = pace.while_ci_runs = pace.slowest = timedelta(seconds=0.4)
    pace.ci_shows_up = timedelta(0)
    forge = {"kind": "gitea", "api_url": gitea.url, "token": gitea.tokens[user]}
    engine.forges.create(ForgeInput.parse(forge))
    scripted_agent(engine)
    return await add_project(engine, repo, delivery="pull_request", **fields)


async def test_a_draft_from_a_fork_with_a_template_and_comments(gitea, engine, repo):
    (repo / ".gitea").mkdir()
    commit_file(repo, ".gitea/PULL_REQUEST_TEMPLATE.md", "- [ ] Tested")
    publish(gitea, repo)
    for name, permission in (("me", "read"), ("reader", "read"), ("writer", "write"), ("bot", "read")):
        gitea.add_user(name)
        gitea.call("PUT", f"{REPOSITORY}/collaborators/{name}", {"permission": permission})
    gitea.call("POST", f"{REPOSITORY}/forks", {}, "me")
    git(repo, "remote", "rename", "origin", "upstream")
    git(repo, "remote", "add", "origin", f"{gitea.url}/me/app.git")
    fields = {"upstream_remote": "upstream", "draft_pull_requests": True, "review_bots": ["bot"]}
    project = await deliver_as("me", gitea, engine, repo, max_rounds=5, **fields)

    task = await reaches(engine, add_task(engine, 'write("a.txt", later)'), "pr_open", seconds=90)
    pull = gitea.call("GET", f"{REPOSITORY}/pulls/1")
    assert (pull["head"]["repo"]["full_name"], pull["title"]) == ("me/app", "WIP: A task")
    assert "- [ ] Tested" in pull["body"] and engine.pull_requests.get(task.id).draft
    repository = (await engine.forges.link(project)).repository
    assert (await repository.find(task.branch, [])).number == 1

    for name in ("reader", "writer", "bot", "owner", "me"):
        gitea.call("POST", f"{REPOSITORY}/pulls/1/reviews", {"event": "COMMENT", "body": f"By {name}"}, name)
    assert [review.author for review in await repository.reviews(1, ["bot"])] == [
        "writer",
        "bot",
        "owner",
        "me",
    ]
    await until(lambda: any("By me" in message.text for message in engine.tasks.messages(task.id)), 90)


async def test_an_administrator_is_held_to_the_rules_and_the_branch_is_updated(gitea, engine, repo):
    publish(gitea, repo)
    gitea.add_user("writer")
    gitea.call("PUT", f"{REPOSITORY}/collaborators/writer", {"permission": "write"})
    project = await deliver_as("owner", gitea, engine, repo, merge_method="rebase")
    task = await reaches(engine, add_task(engine, 'write("a.txt", "A" + later)'), "pr_open", seconds=90)
    gitea.call("POST", f"{REPOSITORY}/pulls/1/reviews", {"event": "COMMENT", "body": "Nearly"}, "writer")
    await until(lambda: engine.pull_requests.get(task.id).head != task.head_commit, 90)
    commit_file(repo, "new.txt", "new")
    git(repo, "push", "-q", with_login(gitea), "main")
    await until(
        lambda: gitea.call("GET", f"{REPOSITORY}/pulls/1")["base"]["sha"] == git(repo, "rev-parse", "main")
    )
    rule = {"rule_name": "main", "required_approvals": 1, "block_on_outdated_branch": True}
    gitea.call("POST", f"{REPOSITORY}/branch_protections", rule)

    await engine.projects.update(project.id, ProjectInput.parse({"auto_merge": True}))
    await until(lambda: "enough approvals" in (engine.pull_requests.get(task.id).problem or ""), 90)
    gitea.call("POST", f"{REPOSITORY}/pulls/1/reviews", {"event": "APPROVED"}, "writer")
    task = await reaches(engine, task, "completed", seconds=90)
    assert git(repo, "rev-parse", f"{task.head_commit}~2") == git(repo, "rev-parse", "main")
    assert git(repo, "rev-parse", "origin/main~2") == git(repo, "rev-parse", "main")
    assert "Nearly" in git(repo, "show", "origin/main:a.txt")


@needs_lfs
async def test_large_files_can_be_cloned_with_or_without_the_hook_of_git_lfs(gitea, engine, repo, tmp_path):
    commit_file(repo, ".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n")
    publish(gitea, repo)
    git(repo, "lfs", "install", "--skip-repo")  # in the test's own home
    git(repo, "config", "credential.helper", f"store --file {tmp_path / 'stored'}")
    await deliver_as("owner", gitea, engine, repo)
    for name, has_hook in (("one", False), ("two", True)):
        if has_hook:
            git(repo, "lfs", "update")
        assert (repo / ".git/hooks/pre-push").exists() == has_hook
        task = add_task(engine, f'write("big.bin", "{name}" * 1000)', max_retries=0)
        task = await reaches(engine, task, "pr_open", seconds=90)
        git(tmp_path, "clone", "-q", "-b", task.branch, with_login(gitea), name)
        assert git(tmp_path / name, "show", "HEAD:big.bin").startswith("version https://git-lfs")
        assert (tmp_path / name / "big.bin").read_text() == name * 1000
    assert not (tmp_path / "stored").exists()


@needs_lfs
@pytest.mark.parametrize("skips_downloads", [False, True])
async def test_large_files_that_only_the_upstream_has_do_not_stop_a_fork(
    gitea, engine, repo, tmp_path, skips_downloads
):
    commit_file(repo, ".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n")
    publish(gitea, repo)
    git(repo, "lfs", "install", "--skip-repo", *(["--skip-smudge"] if skips_downloads else []))
    gitea.add_user("me")
    gitea.call("PUT", f"{REPOSITORY}/collaborators/me", {"permission": "read"})
    gitea.call("POST", f"{REPOSITORY}/forks", {}, "me")
    git(repo, "remote", "rename", "origin", "upstream")
    git(repo, "remote", "add", "origin", f"{gitea.url}/me/app.git")
    git(tmp_path, "clone", "-q", with_login(gitea), "maintainer")
    git(tmp_path / "maintainer", "lfs", "update")
    for text in ("earlier", "theirs"):
        commit_file(tmp_path / "maintainer", "theirs.bin", text)
    git(tmp_path / "maintainer", "push", "-q")

    await deliver_as("me", gitea, engine, repo, upstream_remote="upstream")
    code = 'write("mine.bin", "Saw " + open("theirs.bin").read()[:6])'
    task = await reaches(engine, add_task(engine, code, max_retries=0), "pr_open", seconds=90)
    git(tmp_path, "clone", "-q", "-b", task.branch, with_login(gitea, "me/app"), "clone")
    git(tmp_path / "clone", "lfs", "pull")
    assert (tmp_path / "clone/theirs.bin").read_text() == "theirs"
    assert (tmp_path / "clone/mine.bin").read_text() == ("Saw versio" if skips_downloads else "Saw theirs")
    assert not git(repo, "status", "--porcelain")
