"""Dropping files from a change, and adding those that were left out."""

import asyncio
from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.features.landing.inputs import FilesInput
from agentcal_desktop.services.git.checkouts import adding
from tests.support.landing import install_hook
from tests.support.repos import commit_file, git
from tests.support.waiting import log_text, reaches, until

COMMIT = "git add -A; git commit -qm"


async def drop(bench, task, *paths, **more):
    return await bench.engine.file_edits.drop(task.id, FilesInput(paths=list(paths), **more))


async def restore(bench, task, *paths):
    return await bench.engine.file_edits.restore(task.id, FilesInput(paths=list(paths)))


async def take_in(bench, task, *paths):
    return await bench.engine.file_edits.take_in(task.id, FilesInput(paths=list(paths)))


async def test_a_dropped_secret_is_in_no_commit_that_lands_not_even_with_a_dependent(bench, api, repo):
    task = await bench.done(
        f"echo KEY > first.env; {COMMIT} One; echo a > a.txt; {COMMIT} Two; git mv first.env keys.env"
    )
    child = await bench.done("echo b > b.txt", after=[task])
    shown = {"paths": ["keys.env"], "commits": (await bench.engine.changes.diff(task.id)).commits}
    refusal = await api("POST", f"/tasks/{child.id}/drop-files", {"paths": ["keys.env"]}, expect=409)
    assert 'comes from "A task"' in refusal["error"]
    await api("POST", f"/tasks/{task.id}/drop-files", shown, token=False, expect=401)

    replies = await asyncio.gather(*(api("POST", f"/tasks/{task.id}/drop-files", shown) for _ in range(2)))
    assert [reply["task"]["status"] for reply in replies] == ["completed"] * 2
    await api("POST", f"/tasks/{task.id}/drop-files", shown | {"paths": ["a.txt"]}, expect=409)
    assert git(repo, "log", "--format=%s", f"main..{task.branch}") == "Two"
    assert await bench.left_out(task) == {"keys.env": "dropped"}
    assert (await bench.kept(task, "keys.env")).read_text() == "KEY\n"
    assert not Path(task.worktree_path, "keys.env").exists()

    await bench.merge(child, "merge")
    assert bench.files() == bench.history() == {"a.txt", "b.txt"}
    assert len(bench.engine.tasks.runs(task.id)) == 1


async def test_every_kind_of_change_can_be_dropped_and_restored_after_a_prune(bench, repo):
    for name in ("edited", "deleted", "old"):
        commit_file(repo, name, f"{name}\n" * 20)
    task = await bench.done(
        "echo more >> edited; rm deleted; mv old new; ln -s /etc link; echo a > ' -a*\"项';"
        " echo b > \"$(printf 'b\\377\\nc')\""
    )
    paths, tree = list(await bench.shown(task)), git(repo, "rev-parse", f"{task.branch}^{{tree}}")
    assert len(paths) == 6
    for number, path in enumerate(paths, 1):
        await drop(bench, task, path)
        assert list(await bench.shown(task)) == paths[number:]
    assert (await bench.lands_as(task, "no_changes")).head_commit == git(repo, "rev-parse", "main")
    assert set(await bench.left_out(task)) == set(paths)

    await bench.put_away(task)
    with pytest.raises(Conflict, match="archived"):
        await restore(bench, task, *paths)
    bench.engine.tasks.restore(task.id)
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")
    for _ in range(2):
        await restore(bench, task, *paths)
    assert git(repo, "rev-parse", f"{task.branch}^{{tree}}") == tree
    assert not git(task.worktree_path, "status", "--porcelain") and not await bench.left_out(task)
    await bench.lands_as(task, "ready")

    await bench.change(setup_command="echo Setting up")
    await bench.revised(task)
    assert [run.purpose for run in bench.engine.tasks.runs(task.id)].count("setup") == 1


async def test_a_drop_that_breaks_the_check_waits_for_the_person(bench, repo):
    await bench.checks_imports()
    task = await bench.done("echo > lib.py; echo import lib > app.py; echo > notes.txt")
    assert (await drop(bench, task, "notes.txt")).checks_passed is None
    await until(lambda: bench.now(task).checks_passed and bench.now(task).landing == "ready")

    assert (await drop(bench, task, "lib.py")).landing == "checking"
    await bench.change(auto_merge=True)
    await bench.lands_as(task, "check_failed")
    await bench.queue()
    assert (bench.now(task).status, bench.now(task).checks_passed) == ("completed", False)
    with pytest.raises(Conflict, match="fails the project's check"):
        await bench.merge(task)
    await restore(bench, task, "lib.py")
    await bench.lands_as(task, "merged")
    assert bench.files() == {"app.py", "lib.py"}
    assert [run.purpose for run in bench.engine.tasks.runs(task.id)] == ["agent", "check"]


async def test_a_later_turn_is_told_and_cannot_bring_the_file_back(bench, repo):
    task = await bench.done(
        "echo 1 > a.txt; echo 1 > junk.txt", f'echo "$TOLD" > told.txt; echo 2 > junk.txt; {COMMIT} Again'
    )
    await drop(bench, task, "junk.txt")
    task = await bench.revised(task)
    assert (
        "dropped these files from your change: junk.txt" in Path(task.worktree_path, "told.txt").read_text()
    )
    assert bench.history(task.branch) == {"a.txt", "told.txt"}
    assert task.head_commit == git(repo, "rev-parse", task.branch)
    assert "Left out again" in log_text(bench.engine, task)
    await restore(bench, task, "junk.txt")
    assert git(repo, "show", f"{task.branch}:junk.txt") == "2"


async def test_a_drop_keeps_what_the_base_did_to_the_file_and_ends_a_conflict(bench, repo):
    commit_file(repo, "list.txt", "1\n2\n3\n4\n5\n")
    task = await bench.done("sed -i s/1/one/ list.txt; echo a > a.txt")
    commit_file(repo, "list.txt", "1\n2\n3\n4\nfive\n")
    await bench.engine.changes.resolve_conflict(task.id)
    await reaches(bench.engine, task, "completed")
    await drop(bench, task, "list.txt")
    assert git(repo, "show", f"{task.branch}:list.txt").split() == [*"1234", "five"]
    await restore(bench, task, "list.txt")
    assert git(repo, "show", f"{task.branch}:list.txt").split() == ["one", *"234", "five"]

    commit_file(repo, "list.txt", "uno\n2\n3\n4\nfive\n")
    await bench.queue()
    await bench.lands_as(task, "conflict")
    await drop(bench, task, "list.txt")
    await bench.lands_as(task, "ready")
    assert set(await bench.shown(task)) == {"a.txt"}


async def test_a_refused_drop_changes_nothing(bench, repo):
    commit_file(repo, "thing", "a file")
    task = await bench.done("rm thing; mkdir thing; echo b > thing/b; echo a > a.txt; echo c > c.txt")
    Path(task.worktree_path, "a.txt").write_text("by hand")
    for path, words in [("a.txt", "in the way"), ("thing", "by itself"), ("../repo", "not in the change")]:
        with pytest.raises(Conflict, match=words):
            await drop(bench, task, path)
    assert git(repo, "rev-parse", task.branch) == task.head_commit and not await bench.left_out(task)
    await drop(bench, task, "c.txt")
    assert Path(task.worktree_path, "a.txt").read_text() == "by hand"
    await bench.merge(task)
    with pytest.raises(Conflict, match="merged already"):
        await restore(bench, task, "c.txt")


async def test_left_out_files_are_taken_in_unless_a_hook_or_a_rule_forbids(bench, api, repo, monkeypatch):
    monkeypatch.setattr(adding, "_LARGEST_ON_REQUEST", 1000)
    commit_file(repo, ".gitignore", "*.log\nout/\n.env\n")
    (repo / ".env").write_text("KEY")
    await bench.change(copy_files=[".env"])
    install_hook(repo, "pre-commit", "! git diff --cached | grep SECRET")
    install_hook(repo, "commit-msg", '! grep -q ^Add "$1"')
    task = await bench.done(
        "echo a > a.log; echo SECRET > bad.log; echo SECRET > bad.txt; ln -s ../.. up.log; echo 2 >> .env;"
        " seq 999 > big.log; mkdir out; for n in $(seq 21); do echo $n > out/$n; done"
    )
    refusals = {"bad.log": "hook", "bad.txt": "hook", "up.log": "leads out", "big.log": "Git LFS"}
    for path, words in (refusals | dict.fromkeys([".env", "../repo/.env"], "not among")).items():
        with pytest.raises(Conflict, match=words):
            await take_in(bench, task, "a.log", path)
        assert not git(task.worktree_path, "diff", "--cached", "--name-only")
        assert Path(task.worktree_path, "a.log").exists()
    for _ in range(2):
        await api("POST", f"/tasks/{task.id}/take-in-files", {"paths": ["a.log", "out/"]})
    assert set(await bench.left_out(task)) == {*refusals, ".env"}
    assert git(repo, "log", "--format=%s", f"main..{task.branch}") == "A task"
    await bench.merge(task)
    assert bench.files() == {".gitignore", "a.log", *(f"out/{number}" for number in range(1, 22))}


async def test_a_pipelines_files_can_be_dropped_and_taken_in(bench, repo):
    commit_file(repo, ".gitignore", "*.log\n")
    pipeline = bench.pipeline("write('a.txt', 'a'); write('a.log', 'log')", "write('b.txt', 'b')")
    pipeline = await reaches(bench.engine, pipeline, "completed")
    await drop(bench, pipeline, "a.txt")
    await take_in(bench, pipeline, "a.log")
    assert await bench.left_out(pipeline) == {"a.txt": "dropped"}
    await bench.merge(pipeline)
    assert bench.history() == {".gitignore", "a.log", "b.txt"}
    await until(lambda: not git(repo, "branch", "--list", "agentcal/*"))


@pytest.mark.parametrize("has_moved", [False, True])
async def test_a_drop_that_a_crash_cut_short_is_finished(bench, home, repo, monkeypatch, has_moved):
    task = await bench.done("echo a > a.txt; echo b > b.txt")
    move = bench.engine.workspaces.folders.move_branch

    async def crash(*arguments):
        if has_moved:
            await move(*arguments)
        raise asyncio.CancelledError

    monkeypatch.setattr(bench.engine.workspaces.folders, "move_branch", crash)
    with pytest.raises(asyncio.CancelledError):
        await drop(bench, task, "b.txt")
    with pytest.raises(Conflict, match="has changed"):
        await bench.merge(task)
    await bench.engine.stop()
    bench.engine = Engine(home)
    try:
        await bench.engine.start()
        await until(lambda: bench.now(task).head_commit != task.head_commit)
        assert await bench.left_out(task) == {"b.txt": "dropped"}
        assert not Path(task.worktree_path, "b.txt").exists()
    finally:
        await bench.engine.stop()


async def test_an_edited_commit_is_checked_by_itself_although_it_lands_after_others(bench):
    await bench.checks_imports()
    await bench.done("touch first.txt")
    task = await bench.done("touch a.txt notes.txt")
    await bench.done("touch last.txt")
    await drop(bench, task, "notes.txt")
    await until(lambda: bench.now(task).checks_passed)
