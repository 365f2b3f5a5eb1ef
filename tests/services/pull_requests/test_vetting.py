"""A pull request lands what was shown, and what was checked."""

import pytest

from agentcal_desktop.domain.errors import Conflict
from tests.support.github import push_from_elsewhere
from tests.support.landing import Bench
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until

CALLS = "echo 'import lib; lib.old()' > caller.py"


@pytest.fixture
def bench(flow, tmp_path):
    return Bench(flow.engine, flow.project, tmp_path)


def push(repo, github):
    git(repo, "push", "-qf", str(github.bare), "main")


def history(github, branch):
    return set(git(github.bare, "log", "-m", "--format=", "--name-only", branch).split()) - {"README.md"}


async def test_a_commit_that_was_forced_off_the_base_is_not_pushed(flow, bench, github, repo):
    commit_file(repo, "purged.txt", "a leak")
    push(repo, github)
    task = await flow.settled(bench.add(f"echo > a; git -C {github.bare} update-ref refs/heads/main main^"))
    assert history(github, task.branch) == {"a"}


async def test_nor_is_it_merged_if_it_leaves_while_the_pull_request_is_open(flow, bench, github, repo):
    commit_file(repo, "purged.txt", "a leak")
    push(repo, github)
    task = await flow.settled(bench.add("echo > a"))
    git(github.bare, "update-ref", "refs/heads/main", "main^")
    with pytest.raises(Conflict, match="being updated"):
        await bench.merge(task)
    await bench.merge(await flow.settled(task))
    assert history(github, "main") == {"a"}


async def test_what_a_parent_amended_away_leaves_the_stacked_pull_request(flow, bench, github):
    parent = await flow.settled(bench.add("touch a key", "git rm -q key; git commit -q --amend --no-edit"))
    child = bench.add("echo > b", after=[parent])
    flow.engine.pull_requests.pace.ci_shows_up *= 0
    await flow.look(parent)
    await flow.settled(child)
    await bench.revised(parent, "pr_open")
    await flow.look(child)
    await flow.settled(child)
    assert history(github, bench.now(child).branch) == {"a", "b"}
    assert github.pulls[2]["base"] == parent.branch


@pytest.mark.parametrize("keep", [True, False])
async def test_a_deleted_parents_work_awaits_a_decision(flow, bench, github, keep):
    flow.engine.pull_requests.pace.ci_shows_up *= 0
    parent = await flow.settled(bench.add("echo > key", title="Parent"))
    child = await flow.settled(bench.add("echo > b", after=[parent]))
    await flow.engine.tasks.delete(parent.id)
    with pytest.raises(Conflict, match='"Parent", which was deleted'):
        await bench.merge(await flow.look(child))
    await flow.engine.changes.decide_carried(child.id, keep)
    await bench.merge(await flow.settled(child))
    assert history(github, "main") == ({"key", "b"} if keep else {"b"})


@pytest.fixture
async def outdated(flow, bench, github, repo, tmp_path):
    """It has passed, on a base that has changed since."""
    commit_file(repo, "lib.py", "def old(): pass\n")
    push(repo, github)
    await bench.checks_imports()
    task = await flow.settled(bench.add(CALLS, "sed -i s/old/new/ caller.py", max_retries=1))
    push_from_elsewhere(github, tmp_path / "other", "main", "lib.py", "def new(): pass\n")
    return task


async def test_the_result_of_the_merge_is_checked(bench, github, outdated):
    with pytest.raises(Conflict, match="has no attribute 'old'"):
        await bench.merge(outdated)
    assert "caller.py" not in history(github, "main")
    assert (await bench.merge(outdated, force=True)).landing == "merged"


async def test_auto_merge_hands_such_a_failure_to_the_agent(flow, bench, github, outdated):
    await flow.merges_by_itself()
    await until(lambda: len(flow.engine.tasks.runs(outdated.id)) > 2)
    await reaches(flow.engine, outdated, "completed")
    assert "new()" in git(github.bare, "show", "main:caller.py")


async def test_a_merge_is_of_the_commit_that_was_shown(flow, bench):
    task = await flow.settled(bench.add("echo > a", "echo > unseen"))
    diff = await flow.engine.changes.diff(task.id)
    await bench.revised(task, "pr_open")
    with pytest.raises(Conflict, match="changed since it was shown"):
        await bench.merge(task, commits=diff.commits)


async def test_what_someone_else_pushed_is_shown(flow, bench, github, tmp_path):
    task = await flow.settled(bench.add("echo > a"))
    diff = await flow.engine.changes.diff(task.id)
    push_from_elsewhere(github, tmp_path / "other", task.branch, "theirs", "")
    assert set(await bench.shown(await flow.look(task))) == {"a", "theirs"}
    with pytest.raises(Conflict, match="changed since it was shown"):
        await bench.merge(task, commits=diff.commits)
