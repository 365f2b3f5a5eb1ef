"""Revert and discard, and the way back from each."""

import os
from pathlib import Path

import pytest

from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
async def test_a_revert_is_a_new_commit_and_the_work_can_come_back(bench, api, repo, method):
    task = await bench.done("echo a > a.txt; git add .; git commit -qm One; echo b > b.txt", title="Both")
    await bench.merge(task, method)
    commit_file(repo, "later.txt", "the user's")
    before = git(repo, "rev-parse", "main")
    await api("POST", f"/tasks/{task.id}/revert", token=False, expect=401)
    for _ in range(2):
        assert (await api("POST", f"/tasks/{task.id}/revert"))["task"]["landing"] == "reverted"
    assert bench.files() == {"later.txt"} and git(repo, "rev-parse", "main^") == before
    await api("POST", f"/tasks/{task.id}/merge", expect=409)
    assert (await bench.merge_all(task)).merged == []

    await api("POST", f"/tasks/{task.id}/bring-back")
    await reaches(bench.engine, task, "completed")
    assert set(await bench.shown(task)) == {"a.txt", "b.txt"}
    await bench.merge(task, method)
    assert bench.files() == {"later.txt", "a.txt", "b.txt"}


async def test_a_revert_that_would_break_the_base_is_refused(bench, api, repo):
    await bench.checks_imports()
    task = await bench.merge(await bench.done("echo > lib.py"))
    commit_file(repo, "user.py", "import lib")
    assert "without this work" in (await api("POST", f"/tasks/{task.id}/revert", expect=409))["error"]
    assert bench.now(task).landing == "merged" and "lib.py" in bench.files()


async def test_a_child_does_not_bring_its_reverted_parent_back(bench, api):
    parent = await bench.done("echo a > a.txt")
    child = await bench.done("echo b > b.txt", after=[parent])
    waiting = bench.add(":", after=[parent], hold=True)
    await bench.merge(parent, "squash")
    await api("POST", f"/tasks/{parent.id}/revert")
    await bench.merge(child)
    assert bench.files() == {"b.txt"}
    bench.engine.tasks.spawn(waiting.id)
    assert "was reverted" in await until(lambda: bench.now(waiting).hold_reason)


async def test_a_discard_removes_branch_and_worktree_and_can_be_undone_after_a_prune(bench, api, repo):
    task = await bench.done("echo a > a.txt; echo Worked")
    (Path(task.worktree_path) / "by hand.txt").write_text("mine")
    assert (await api("POST", f"/tasks/{task.id}/discard"))["task"]["landing"] == "discarded"
    assert not os.path.exists(task.worktree_path) and not git(repo, "branch", "--list", task.branch)
    assert "Worked" in str(await api("GET", f"/tasks/{task.id}/logs"))
    assert (await bench.kept(task, "by hand.txt")).read_text() == "mine"
    await api("POST", f"/tasks/{task.id}/merge", expect=409)
    git(repo, "gc", "-q", "--prune=now")

    assert (await api("POST", f"/tasks/{task.id}/bring-back"))["task"]["landing"] == "ready"
    await bench.merge(task)
    assert bench.files() == {"a.txt"}
    await api("POST", f"/tasks/{task.id}/discard", expect=409)
    actions = [entry["action"] for entry in (await api("GET", f"/audit?task_id={task.id}"))["entries"]]
    assert actions[:3] == ["merged", "brought_back", "discarded"]
