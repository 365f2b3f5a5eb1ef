"""Drops and rewinds where they meet merges, dependents, discards and contests."""

import asyncio
from pathlib import Path

import pytest
from sqlmodel import delete

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.features.landing.inputs import FilesInput
from agentcal_desktop.services.features.rewind.inputs import RewindInput
from agentcal_desktop.store.tables import CheckpointRow
from tests.support.contests import add_contest, awaits
from tests.support.landing import install_hook
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until

LEAKS = "echo a > a; echo KEY > secret"


async def drop(bench, task):
    return await bench.engine.file_edits.drop(task.id, FilesInput(paths=["secret"]))


async def rewind(bench, task, number):
    await bench.engine.rewinds.rewind(task.id, RewindInput(run_number=number))
    return await reaches(bench.engine, task, "completed")


async def drop_cut_short(bench, task, monkeypatch):
    """Leaves a drop stored but not made, as it is for a moment, and after a crash."""

    async def crash(*_):
        raise asyncio.CancelledError

    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(bench.engine.workspaces.folders, "move_branch", crash)
        await drop(bench, task)


async def brought_back(bench, api, task):
    await api("POST", f"/tasks/{task.id}/revert", {})
    await api("POST", f"/tasks/{task.id}/bring-back")
    return await reaches(bench.engine, task, "completed")


@pytest.mark.parametrize("fate", ["failed", "discarded", "deleted"])
async def test_a_lost_parents_work_is_kept_without_what_was_dropped(bench, api, repo, fate):
    parent = await bench.done(LEAKS, "exit 1")
    child = await bench.done("echo b > b", after=[parent])
    await drop(bench, parent)
    if fate == "failed":
        await bench.revised(parent, "failed")
    else:
        await api("POST", f"/tasks/{parent.id}/discard")
    if fate == "deleted":
        await bench.engine.tasks.delete(parent.id)
        await until(lambda: not git(repo, "for-each-ref", f"refs/agentcal/tasks/{parent.id}"))
        git(repo, "reflog", "expire", "--expire=now", "--all")
        git(repo, "gc", "-q", "--prune=now")
    await api("POST", f"/tasks/{child.id}/carried", {"keep": True})
    await bench.merge(child, "merge")
    assert bench.files() == bench.history() == {"a", "b"}


async def test_a_dependent_that_has_a_dropped_file_again_is_not_merged_automatically(bench):
    parent = await bench.done(LEAKS)
    child = await bench.done("echo more >> secret; echo b > b", "git add secret", after=[parent])
    await drop(bench, parent)
    await bench.merge(parent)
    await bench.lands_as(child, "conflict")
    await bench.engine.changes.resolve_conflict(child.id)
    await reaches(bench.engine, child, "completed")
    await bench.change(auto_merge=True)
    await bench.queue()
    assert bench.now(child).landing == "ready"
    await drop(bench, child)
    await bench.lands_as(child, "merged")
    assert bench.history() == {"a", "b"}


async def test_work_that_is_landing_with_a_dependent_cannot_be_edited(bench, repo, tmp_path):
    parent = await bench.done(LEAKS)
    child = await bench.done("echo b > b", after=[parent])
    began, go = tmp_path / "began", tmp_path / "go"
    install_hook(repo, "pre-merge-commit", f"touch {began}; until [ -e {go} ]; do sleep 0.05; done")
    await bench.merge(child, "merge", wait=False)
    await until(began.exists)
    try:
        with pytest.raises(Conflict, match="being merged"):
            await drop(bench, parent)
        with pytest.raises(Conflict, match="being merged"):
            await rewind(bench, parent, 0)
    finally:
        go.touch()
    await bench.lands_as(child, "merged")


async def test_a_drop_under_way_is_not_overtaken_by_a_dependent_or_a_discard(bench, api, monkeypatch):
    parent = await bench.done(LEAKS)
    child = await bench.done("echo b > b", after=[parent])
    await drop_cut_short(bench, parent, monkeypatch)
    with pytest.raises(Conflict, match="has changed"):
        await bench.merge(child)
    await api("POST", f"/tasks/{parent.id}/discard")
    await api("POST", f"/tasks/{parent.id}/bring-back")
    await bench.merge(child, "merge")
    assert bench.history() == {"a", "b"}


async def test_a_drop_goes_with_the_picked_attempt_and_its_refs_with_the_contest(bench, repo, monkeypatch):
    engine = bench.engine
    contest = add_contest(engine, LEAKS, "echo b > b")
    first, _ = await awaits(engine, contest)
    await engine.contests.pick(contest.id, first.id)
    await drop_cut_short(bench, contest, monkeypatch)
    await engine.contests.undo_pick(contest.id)
    assert set(await bench.shown(first)) == {"a"}
    await engine.contests.pick(contest.id, first.id)
    assert await bench.left_out(contest) == {"secret": "dropped"}
    await engine.contests.undo_pick(contest.id)
    assert engine.system.status().tasks.running == 0
    await engine.tasks.delete(contest.id)
    await until(lambda: not git(repo, "for-each-ref", "refs/agentcal/tasks"))


@pytest.mark.parametrize("method", ["merge", "squash"])
async def test_work_that_is_brought_back_keeps_its_times_and_can_be_dropped_from(bench, api, method):
    task = await bench.done(LEAKS)
    await bench.merge(task, method)
    back = await brought_back(bench, api, task)
    assert (back.started_at, back.completed_at) == (task.started_at, task.completed_at)
    await drop(bench, task)
    await bench.merge(task, method)
    assert bench.files() == {"a"}
    assert (await bench.revised(task)).started_at > task.completed_at


async def test_a_task_from_before_checkpoints_gets_none_that_lacks_its_merge(bench, api):
    task = await bench.done("echo a > a")
    with bench.engine.store.write() as transaction:
        transaction.session.exec(delete(CheckpointRow))
    await bench.merge(task, "merge")
    await brought_back(bench, api, task)
    await bench.revised(task)
    for checkpoint in bench.engine.rewinds.checkpoints(task.id):
        await rewind(bench, task, checkpoint.run_number)
        assert set(await bench.shown(task)) == {"a"}


@pytest.mark.parametrize("first", ["ln -s {outside} out", "echo 1 > out"])
async def test_a_rewind_puts_nothing_through_a_link_or_a_file_that_it_put_away(bench, repo, tmp_path, first):
    (outside := tmp_path / "outside").mkdir()
    (outside / "file").write_text("the user's")
    commit_file(repo, ".gitignore", "out\n")
    task = await bench.done(first.format(outside=outside), "mkdir out; echo 2 > out/file")
    await rewind(bench, task, 0)
    await bench.revised(task)
    await rewind(bench, task, 0)
    assert not Path(task.worktree_path, "out/file").exists()
    await rewind(bench, task, 2)
    assert Path(task.worktree_path, "out/file").read_text() == "2\n"
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"file": "the user's"}
