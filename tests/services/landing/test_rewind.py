"""Checkpoints, and rewinding to them."""

import asyncio
import sys
from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict, NotFound
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.features.landing.inputs import FilesInput
from agentcal_desktop.services.features.rewind.inputs import RewindInput
from agentcal_desktop.services.git.checkouts import snapshots
from tests.support.agents import scripted_agent
from tests.support.landing import install_hook
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until

# Runs the last line that the agent was sent, if that starts with "$ ".
OBEYS = 'eval "$(printf %s "$TOLD" | tail -n 1 | sed -n "s/^[$] //p")"'


async def turn(bench, task, command, status="completed"):
    bench.engine.tasks.revise(task.id, f"$ {command}")
    return await reaches(bench.engine, task, status)


async def rewind(bench, task, number, command=None, status="completed"):
    given = RewindInput(run_number=number, message=command and f"$ {command}")
    await bench.engine.rewinds.rewind(task.id, given)
    return await reaches(bench.engine, task, status)


def states(bench, task):
    return {
        one.run_number: "current" if one.is_current else "abandoned" if one.is_abandoned else "earlier"
        for one in bench.engine.rewinds.checkpoints(task.id)
    }


def on_disk(task):
    files = (path for path in Path(task.worktree_path).iterdir() if path.is_file())
    return {path.name: path.read_text().strip() for path in files if path.name[0] not in ".R"}


def turns(bench, task):
    return sum(bool(run.agent_id) for run in bench.engine.tasks.runs(task.id))


async def test_a_task_goes_back_and_forward_and_nothing_is_lost(bench, api, repo):
    commit_file(repo, ".gitignore", "*.log\n")
    task = await bench.done("echo 1 > a; echo 1 > one.log; echo First", OBEYS)
    await turn(bench, task, "echo 2 > a; echo 2 > b; echo 2 > two.log; echo Second")
    Path(task.worktree_path, "mine").write_text("by hand")
    second = on_disk(task)

    await api("POST", f"/tasks/{task.id}/rewind", {"run_number": 1}, token=False, expect=401)
    await api("POST", f"/tasks/{task.id}/rewind", {"run_number": 1})
    task = await reaches(bench.engine, task, "completed")
    assert on_disk(task) == {"a": "1", "one.log": "1"} and task.result == "First"
    assert await bench.left_out(task) == {"one.log": "ignored"}
    assert states(bench, task) == {0: "earlier", 1: "current", 2: "abandoned", -1: "abandoned"}
    assert [one["last_turn"] for one in await api("GET", f"/tasks/{task.id}/checkpoints")] == [0, 1, 2, 2]

    await rewind(bench, task, 0)
    assert (await bench.lands_as(task, "no_changes")).result is None and not await bench.left_out(task)
    await bench.put_away(task)
    bench.engine.tasks.restore(task.id)
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")
    task = await rewind(bench, task, -1)
    assert on_disk(task) == second and task.result == "Second" and turns(bench, task) == 2
    assert states(bench, task) == {0: "earlier", 1: "earlier", 2: "earlier", -1: "current"}
    assert set(await bench.shown(task)) == {"a", "b", "mine"}

    await bench.engine.tasks.delete(task.id)
    await until(lambda: not git(repo, "for-each-ref", "refs/agentcal/tasks"))


async def test_an_agent_that_cannot_fork_is_told_only_the_history_up_to_the_checkpoint(bench):
    task = await bench.done("echo 1 > a; echo Apricot", OBEYS)
    await turn(bench, task, "echo Banana")
    await turn(bench, task, "echo Cherry; exit 1", "failed")
    task = await rewind(bench, task, 2, 'echo "$TOLD" > told')
    told = on_disk(task)["told"]
    assert "You: Apricot" in told and "The person: $ echo Banana" in told and "Cherry" not in told
    assert states(bench, task) == {0: "earlier", 1: "earlier", 2: "earlier", 3: "abandoned", 4: "current"}
    assert [one.can_fork for one in bench.engine.rewinds.checkpoints(task.id)] == [True] + [False] * 4


async def test_a_failed_turn_keeps_its_uncommitted_work_and_its_commits_still_meet_the_hook(bench, repo):
    install_hook(repo, "pre-commit", "! git diff --cached | grep SECRET")
    (repo / ".env").write_text("KEY")
    await bench.change(copy_files=[".env"])
    task = await bench.failed(
        "echo SECRET > bad; echo 1 > a; git add -A; git commit -qnm One;"
        " echo 1 > stashed; git stash -qu; echo 1 > loose; exit 1",
        OBEYS,
    )
    await rewind(bench, task, 0, "echo 2 > other")
    assert on_disk(task) == {"other": "2"}
    assert "stashed" in bench.history(bench.engine.rewinds.checkpoints(task.id)[1].commit)

    task = await rewind(bench, task, 1)
    assert on_disk(task) == {"a": "1", "bad": "SECRET", "loose": "1"}
    assert bench.history(task.branch) == {"a", "loose"} and await bench.left_out(task) == {"bad": "hook"}
    assert Path(task.worktree_path, ".env").read_text() == "KEY"


async def test_a_stopped_turn_is_a_checkpoint_and_a_failed_check_starts_no_agent(bench):
    await bench.checks_imports()
    task = bench.add("echo import lib > app.py; sleep 60", OBEYS, max_retries=3)
    await until(lambda: (path := bench.now(task).worktree_path) and Path(path, "app.py").exists())
    with pytest.raises(Conflict, match="Stop it first"):
        await rewind(bench, task, 0)
    await bench.engine.tasks.kill(task.id)
    await turn(bench, task, "echo > lib.py")
    task = await rewind(bench, task, 1, status="failed")
    assert (task.end_reason, turns(bench, task), set(on_disk(task))) == ("check_failed", 2, {"app.py"})
    await turn(bench, task, "echo import other > lib.py; echo > other.py")
    assert bench.now(task).checks_passed


async def test_the_base_and_dependents_are_accounted_for_as_of_the_checkpoint(bench, repo):
    task = await bench.done("echo 1 > a", OBEYS)
    commit_file(repo, "users", "theirs")
    await bench.engine.changes.resolve_conflict(task.id)
    await reaches(bench.engine, task, "completed")
    await turn(bench, task, "echo 2 > b")
    child = await bench.done("echo 3 > c", after=[task])
    task = await rewind(bench, task, 1)
    assert on_disk(task) == {"a": "1"}
    assert bench.engine.landings.row(task.id).base_tips == [git(repo, "rev-parse", "main^")]
    await bench.merge(child, "merge")
    assert bench.history() == {"a", "c", "users"}

    with pytest.raises(Conflict, match="is merged"):
        await rewind(bench, task, 2)
    await turn(bench, task, "echo 4 > d")
    with pytest.raises(Conflict, match="merged since"):
        await rewind(bench, task, 2)
    assert list(states(bench, task)) == [3]


async def test_a_rewind_keeps_a_drop_and_leaves_a_file_that_was_taken_in_on_disk(bench, repo):
    commit_file(repo, ".gitignore", "*.log\n")
    task = await bench.done("echo 1 > a; echo KEY > secret; echo 1 > a.log")
    await bench.engine.file_edits.drop(task.id, FilesInput(paths=["secret"]))
    await bench.engine.file_edits.take_in(task.id, FilesInput(paths=["a.log"]))
    task = await rewind(bench, task, 1)
    assert await bench.left_out(task) == {"a.log": "ignored", "secret": "dropped"}
    assert bench.history(task.branch) == {".gitignore", "a"}


async def test_a_turn_that_ended_in_an_open_merge_is_restored_with_it(bench, repo):
    task = await bench.done("echo ours > a", '[ -z "${TOLD##*Resolve now*}" ]; echo both > a')
    commit_file(repo, "a", "theirs\n")
    await bench.engine.changes.resolve_conflict(task.id)
    await reaches(bench.engine, task, "failed")
    assert on_disk(await rewind(bench, task, 1)) == {"a": "ours"}
    assert "<<<<<<<" in on_disk(await rewind(bench, task, 2, status="failed"))["a"]
    await turn(bench, task, "Resolve now")
    await bench.merge(task)
    assert git(repo, "show", "main:a") == "both"


async def test_what_cannot_be_rewound_is_refused(bench):
    task = await bench.done("echo 1 > a")
    with pytest.raises(NotFound, match="no checkpoint 7"):
        await rewind(bench, task, 7)
    git(task.worktree_path, "switch", "-qc", "mine")
    with pytest.raises(Conflict, match="is not on"):
        await rewind(bench, task, 0)
    with pytest.raises(Conflict, match="no checkpoints"):
        await rewind(bench, await bench.done("echo 1 > a", project_id=None), 1)
    with pytest.raises(Conflict, match="ordinary task"):
        await rewind(bench, bench.pipeline(""), 1)
    assert states(bench, task) == {0: "earlier", 1: "current"}


async def test_a_rewind_that_a_crash_cut_short_is_finished(bench, home, configure, monkeypatch):
    task = await bench.done("echo 1 > a", OBEYS)
    await turn(bench, task, "echo 2 > a; echo 2 > b")

    async def crash(*_):
        Path(task.worktree_path, "b").unlink()
        raise asyncio.CancelledError

    configure(paused=True)
    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(snapshots, "set_files", crash)
        await rewind(bench, task, 1, "cp a seen")
    configure(paused=False)
    await bench.engine.stop()
    bench.engine = Engine(home)
    try:
        await bench.engine.start()
        assert on_disk(await reaches(bench.engine, task, "completed")) == {"a": "1", "seen": "1"}
    finally:
        await bench.engine.stop()


async def test_a_verdict_stays_with_its_commit_and_no_reviewer_runs_for_the_persons_edits(bench, engine):
    approves = [sys.executable, "-c", """print('{"verdict": "approved"}')"""]
    author = engine.agents.all()[0]
    await bench.change(reviewers=[scripted_agent(engine, name="Judge", command=approves).id])
    task = await bench.done("echo 1 > a", OBEYS, agent_id=author.id)
    await turn(bench, task, "echo 2 > b; echo 2 > c")
    assert (await rewind(bench, task, 1)).reviews["judge"] == "approved"
    (result,) = engine.review_list.get().results
    assert [one.commit for one in result.verdicts] == [result.task.head_commit] and result.worked_min
    await rewind(bench, task, 2)
    assert "judge" not in (await engine.file_edits.drop(task.id, FilesInput(paths=["c"]))).reviews
    await bench.change(auto_merge=True)
    await bench.queue()
    assert bench.now(task).landing == "ready" and len(engine.reviews.verdicts(task.id)) == 2
    await rewind(bench, task, 1)
    await bench.lands_as(task, "merged")


async def test_sparse_checkouts_nested_repositories_and_files_that_became_folders_are_rewound(bench, repo):
    for name in ("near", "far"):
        (repo / name).mkdir()
        commit_file(repo, f"{name}/file", name)
    git(repo, "sparse-checkout", "set", "near")
    task = await bench.failed("echo 1 > thing; rm near/file; exit 1", OBEYS)
    await turn(
        bench,
        task,
        "rm thing; mkdir thing; echo 2 > thing/b; git init -q sub; echo > sub/c; exit 1",
        "failed",
    )
    await rewind(bench, task, 1)
    assert bench.files(task.branch) == {"thing", "far/file"} and not Path(task.worktree_path, "far").exists()
    await rewind(bench, task, 2)
    assert bench.files(task.branch) == {"thing/b", "sub/c", "far/file"}
