"""Revert and discard, and the way back from each."""

from pathlib import Path

import pytest

from tests.support.chat_service import DISCORD, add_channel, chat_service
from tests.support.repos import commit_file, git
from tests.support.waiting import logs, reaches, until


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
    assert not Path(task.worktree_path).exists() and not git(repo, "branch", "--list", task.branch)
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


@pytest.mark.parametrize("by_hand", [True, False])
async def test_a_merge_that_is_reset_away_can_be_brought_back(bench, api, repo, by_hand):
    task = await bench.done("echo a > a")
    git(repo, "merge", "-q", task.branch) if by_hand else await bench.merge(task)
    await bench.queue()
    await until(lambda: not git(repo, "branch", "--list", task.branch))
    assert not (await api("GET", f"/tasks/{task.id}/merge"))["has_left"]
    git(repo, "reset", "-q", "--hard", "HEAD^")
    child = bench.add(":", after=[task])
    assert "has left the base" in await until(lambda: bench.now(child).hold_reason)
    assert "Bring it back" in (await api("POST", f"/tasks/{task.id}/merge", expect=409))["error"]
    await api("POST", f"/tasks/{task.id}/bring-back")
    await bench.merge(await reaches(bench.engine, task, "completed"))
    assert bench.files() == {"a"}


async def test_a_twin_has_something_to_merge_again_once_the_other_is_reverted(bench, api):
    one, twin = await bench.done("echo a > a"), await bench.done("echo a > a", title="Twin")
    await bench.merge(one)
    await bench.lands_as(twin, "no_changes")
    await api("POST", f"/tasks/{one.id}/revert")
    await bench.lands_as(twin, "ready")


async def test_a_pipeline_that_was_killed_is_discarded_with_its_stages(bench, api, engine, repo):
    pipeline = bench.pipeline("write('one')", "write('two'); print('Begun'); time.sleep(600)")
    await logs(engine, bench.stages(pipeline)[1], "Begun")
    await engine.tasks.kill(pipeline.id)
    await reaches(engine, pipeline, "failed")
    assert (await api("POST", f"/tasks/{pipeline.id}/discard"))["task"]["landing"] == "discarded"
    assert not git(repo, "branch", "--list", "agentcal/*") and not any(engine.home.worktrees.iterdir())
    assert (await bench.kept(pipeline, "two")).exists()
    await api("POST", f"/tasks/{pipeline.id}/bring-back")
    assert bench.files(bench.stages(pipeline)[0].branch) == {"one"}


async def test_a_revision_that_changes_nothing_leaves_the_task_merged(bench, api):
    task = await bench.merge(await bench.done("echo > a"))
    assert (await bench.revised(task)).landing == "merged"
    await api("POST", f"/tasks/{task.id}/revert")
    assert bench.files() == set()


async def test_all_that_a_revert_undoes_is_shown_and_outlives_a_rebase_of_the_base(bench, api, repo):
    git(repo, "branch", "theirs")
    task = await bench.merge(await bench.done("echo > a", "echo > b"))
    commit_file(repo, "mine", "")
    await bench.merge(await bench.revised(task))
    assert set(await bench.shown(task)) == {"a", "b"}
    git(repo, "rebase", "-q", "--force-rebase", "theirs")
    assert not (await api("GET", f"/tasks/{task.id}/merge"))["has_left"]
    await bench.done("cat a b", after=[task])
    await api("POST", f"/tasks/{task.id}/revert")
    assert bench.files() == {"mine"}


async def test_a_branch_that_the_user_deletes_counts_as_discarded(bench, api, repo):
    task = await bench.done("echo > a")
    git(repo, "worktree", "remove", "--force", task.worktree_path)
    git(repo, "branch", "-D", task.branch)
    assert (await bench.merge_all()).merged == [] and bench.now(task).landing == "discarded"
    await api("POST", f"/tasks/{task.id}/bring-back")
    assert (await bench.merge_all()).merged == [task.id]


@pytest.mark.parametrize("checked", [False, True])
async def test_work_brought_back_keeps_its_duration_and_is_not_announced_again(
    bench, api, monkeypatch, checked
):
    if checked:
        await bench.checks_imports()
    async with chat_service(monkeypatch) as chat:
        await add_channel(bench.engine, DISCORD)
        task = await bench.merge(await bench.done("echo > a.py"))
        await api("POST", f"/tasks/{task.id}/revert")
        await api("POST", f"/tasks/{task.id}/bring-back")
        back = await reaches(bench.engine, task, "completed")
        assert back.actual_duration_min == task.actual_duration_min is not None

        await bench.revised(task)
        await until(lambda: not any(channel.pending for channel in bench.engine.notifications.channels()))
        assert sum(post.json["content"].count(task.title) for post in chat.accepted) == 2


async def test_only_a_merge_on_record_can_be_reverted_and_no_changes_offer_no_merge(bench, api, repo):
    empty, by_hand, merged = [await bench.done(code) for code in (":", "echo > a", "echo > b")]
    assert empty.landing == "no_changes" and "merge" not in empty.actions
    await api("POST", f"/tasks/{empty.id}/merge")
    git(repo, "merge", "-q", by_hand.branch)
    await bench.merge(merged)
    await bench.lands_as(by_hand, "merged")
    listed = [(await api("GET", f"/tasks/{task.id}"))["actions"] for task in (empty, by_hand, merged)]
    assert ["revert" in actions for actions in listed] == [False, False, True]
    assert "no record" in (await api("POST", f"/tasks/{by_hand.id}/revert", expect=409))["error"]
