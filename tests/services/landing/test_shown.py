"""What lands is what the diff showed."""

import asyncio
from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict
from tests.support.repos import commit_file, git
from tests.support.waiting import logs, reaches, until

METHODS = pytest.mark.parametrize("method", ["merge", "squash", "rebase"])


async def parent_and_child(bench, revision="rm key.txt"):
    parent = await bench.done("echo a > a.txt; echo secret > key.txt", revision, "Parent")
    return parent, await bench.done("echo b > b.txt", title="Child", after=[parent])


@METHODS
async def test_a_parent_is_shown_and_lands_first_in_its_latest_version(bench, method):
    parent, child = await parent_and_child(bench)
    await bench.revised(parent)
    assert await bench.shown(child) == {"a.txt": parent.id, "b.txt": child.id}
    assert (await bench.engine.changes.diff(child.id)).parents == {parent.id: "Parent"}
    await bench.merge(child, method)
    assert bench.files() == {"a.txt", "b.txt"}
    assert (bench.now(parent).landing, bench.now(child).landing) == ("merged", "merged")


@METHODS
async def test_what_a_parent_amended_away_is_in_no_commit_that_lands(bench, method):
    parent, child = await parent_and_child(bench, "git rm -q key.txt; git commit -q --amend --no-edit")
    await bench.revised(parent)
    await bench.merge(child, method)
    assert bench.history() == {"a.txt", "b.txt"}


@pytest.mark.parametrize("fate", ["deleted", "failed", "stopped", "discarded"])
@pytest.mark.parametrize("keep", [True, False])
async def test_the_work_of_a_parent_that_will_not_land_awaits_a_decision(bench, api, fate, keep):
    parent, child = await parent_and_child(bench, "exit 1")
    if fate == "deleted":
        await api("DELETE", f"/tasks/{parent.id}")
    elif fate == "failed":
        await bench.revised(parent, "failed")
    elif fate == "stopped":
        await api("POST", f"/tasks/{parent.id}/revise", {"message": "More"})
        await api("POST", f"/tasks/{parent.id}/kill")
    else:
        reply = await api("POST", f"/tasks/{parent.id}/discard")
        assert [task["id"] for task in reply["dependents"]] == [child.id]
    refusal = await api("POST", f"/tasks/{child.id}/merge", {"force": True}, expect=409)
    assert '"Parent"' in refusal["error"] and bench.files() == set()
    assert [one["fate"] for one in (await api("GET", f"/tasks/{child.id}/diff"))["undecided"]] == [fate]

    for choice in (not keep, None, not keep, keep):
        await api("POST", f"/tasks/{child.id}/carried", {"keep": choice})
        assert bool((await api("GET", f"/tasks/{child.id}/diff"))["undecided"]) == (choice is None)
    shown = await bench.shown(child)
    await bench.merge(child)
    assert bench.history() == set(shown) == ({"a.txt", "key.txt", "b.txt"} if keep else {"b.txt"})


@METHODS
@pytest.mark.parametrize("forgets", [False, True])
async def test_a_commit_that_left_the_base_never_comes_back(bench, repo, method, forgets):
    commit_file(repo, "purged.txt", "a leak")
    task = await bench.done("echo a > a.txt")
    git(repo, "reset", "-q", "--hard", "HEAD^")
    if forgets:
        git(repo, "reflog", "expire", "--expire=now", "--all")
    assert set(await bench.shown(task)) == {"a.txt"}
    await bench.merge(task, method)
    assert bench.history() == {"a.txt"}


async def test_nor_does_one_that_the_agent_merged_in_itself(bench, repo):
    task = await bench.done("echo a > a.txt", "git merge -q --no-edit main")
    commit_file(repo, "purged.txt", "a leak")
    await bench.revised(task)
    git(repo, "reset", "-q", "--hard", "HEAD^")
    await bench.merge(task)
    assert bench.history() == {"a.txt"}


async def test_the_users_commits_during_a_pipeline_are_not_its_change(bench, engine, repo, tmp_path):
    go = tmp_path / "go"
    pipeline = bench.pipeline(f"print('Begun'); wait_for({str(go)!r}); write('one.txt')", "write('two.txt')")
    first, _ = bench.stages(pipeline)
    await logs(engine, first, "Begun")
    commit_file(repo, "mine.txt", "the user's")
    go.touch()
    await reaches(engine, pipeline, "completed")
    assert set(await bench.shown(pipeline)) == {"one.txt", "two.txt"}


async def test_a_merge_is_of_the_commit_that_was_shown(bench, engine):
    task = await bench.done("echo a > a.txt", "echo b > unseen.txt")
    diff = await engine.changes.diff(task.id)
    await bench.revised(task)
    with pytest.raises(Conflict, match="changed since it was shown"):
        await bench.merge(task, commits=diff.commits)
    assert bench.files() == set()


async def test_so_is_a_merge_of_all_that_are_ready(bench, api):
    steady, changing = await bench.done("echo > a"), await bench.done("echo > b")
    path = f"/projects/{bench.project.id}/merge-queue"
    shown = await api("GET", path)
    commit_file(Path(changing.worktree_path), "unseen.txt", "")
    report = await api("POST", path, {"commits": shown["commits"]})
    assert report["merged"] == [steady.id] and "changed since" in report["refused"][0]["reason"]


async def test_a_dependency_whose_branch_was_pruned_holds_the_task(bench, engine, repo):
    parent = await bench.done("echo a > a.txt", title="Parent")
    child = bench.add("cat a.txt", after=[parent], hold=True)
    git(repo, "worktree", "remove", "--force", parent.worktree_path)
    git(repo, "branch", "-D", parent.branch)
    for ref in git(repo, "for-each-ref", "--format=%(refname)", "refs/agentcal").split():
        git(repo, "update-ref", "-d", ref)
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")
    engine.tasks.spawn(child.id)
    assert 'The branch of "Parent"' in await until(lambda: bench.now(child).hold_reason)
    assert (bench.now(child).status, bench.now(child).hold) == ("queued", True)


async def test_a_base_that_is_behind_its_remote_is_noted(bench, engine, repo):
    commit_file(repo, "newer.txt", "pushed by another")
    git(repo, "update-ref", "refs/remotes/origin/main", "HEAD")
    git(repo, "reset", "-q", "--hard", "HEAD^")
    await logs(engine, await bench.done(":"), "behind origin/main by 1 commit.")


async def test_deleting_a_merged_parent_leaves_its_child_to_run(bench, api):
    parent = await bench.done("echo a > a.txt")
    child = bench.add("cp a.txt b.txt", after=[parent], scheduled_at="2099-01-01T00:00:00Z")
    await bench.merge(parent)
    await api("DELETE", f"/tasks/{parent.id}")
    assert not bench.now(child).hold
    await api("PUT", f"/tasks/{child.id}", {"scheduled_at": None})
    await reaches(bench.engine, child, "completed")
    assert set(await bench.shown(child)) == {"b.txt"}


async def test_a_task_that_is_built_on_a_stage_lands_after_its_whole_pipeline(bench, engine):
    pipeline = bench.pipeline("write('draft')", "os.rename('draft', 'final')")
    await reaches(engine, pipeline, "completed")
    task = await bench.done("echo > own", after=bench.stages(pipeline)[:1])
    assert await bench.shown(task) == {"final": pipeline.id, "own": task.id}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("fate", ["merged first", "deleted"])
async def test_of_two_versions_of_a_parent_the_later_counts(bench, engine, order, fate):
    parent, child = await parent_and_child(bench, "rm key.txt; echo > newer")
    if fate == "merged first":
        await bench.merge(parent)
    await bench.revised(parent)
    task = await bench.done("cp newer own", after=[child, parent][::order])
    if fate == "deleted":
        await engine.tasks.delete(parent.id)
        await engine.changes.decide_carried(task.id, keep=True)
    await bench.merge(task)
    assert bench.files() == {"a.txt", "b.txt", "newer", "own"}


async def test_a_request_does_not_follow_the_project_to_another_base(bench, repo, tmp_path):
    git(repo, "branch", "release")
    task = await bench.done("echo > a")
    await bench.change(check_command=f'until [ -f "{tmp_path}/go" ]; do sleep 0.02; done')
    await bench.merge(task, wait=False)
    await bench.change(base_branch="release")
    (tmp_path / "go").touch()
    assert "base branch" in await until(lambda: bench.now(task).landing_reason)
    assert bench.files("release") == bench.files() == set()


async def test_the_reason_for_a_refusal_stays_until_the_next_request(bench, repo):
    task = await bench.done("echo > a")
    (repo / "a").write_text("the user's")
    await bench.merge(task, wait=False)
    (listed,) = (await bench.queue()).tasks
    assert listed.landing == "ready" and str(repo) in listed.reason
    (repo / "a").unlink()
    assert (await bench.merge(task)).landing_reason is None


async def test_a_merge_that_is_asked_for_twice_at_once_succeeds_twice(bench, repo):
    task = await bench.done("echo > a")
    await asyncio.gather(bench.merge(task), bench.merge(task))
    assert len(git(repo, "reflog", "main").splitlines()) == 2


async def test_modes_links_and_names_in_another_encoding_are_shown(bench, engine):
    task = await bench.done("chmod +x README.md; ln -s README.md link; echo text > $(printf 'z\\351')")
    readme, link, odd = (await engine.changes.diff(task.id)).files
    assert (readme.modes, link.modes) == (("100644", "100755"), ("000000", "120000"))
    assert (await engine.viewing.hunks(task.id, await engine.changes.diff(task.id), [odd]))[0].hunks[0].lines[
        0
    ].text == "text"
