"""From the attempts to the pick, and from there to the base."""

from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Conflict, Invalid
from agentcal_desktop.domain.events import ContestReady
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.features.contests.service import Contests
from agentcal_desktop.services.features.landing.marks import discarded_ref
from tests.support.agents import add_project
from tests.support.contests import add_contest, attempts_of, awaits, judge, rival
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until

A, B = "echo a > a.txt; echo Wrote a.", "echo b > b.txt; echo Wrote b."


def branches(repo):
    return git(repo, "branch", "--format=%(refname:short)", "--list", "agentcal/*").split()


async def test_the_picked_attempt_is_the_result_for_dependents_and_merging(engine, bench):
    commit_file(bench.repo, ".gitignore", "*.log\n")
    await bench.checks_imports()
    events = []
    engine.subscribe(events.extend)
    contest = add_contest(engine, A, f"echo kept > notes.log; {B}")
    dependent = bench.add("cp b.txt c.txt", after=[contest])
    first, second = await awaits(engine, contest)

    waiting = bench.now(contest)
    assert (waiting.status, waiting.needs_you, waiting.slot, waiting.landing) == ("running", True, None, None)
    assert [one.task.id for one in engine.review_list.get().results] == [contest.id]
    assert [event.data["attempts"] for event in events if isinstance(event.payload, ContestReady)] == [2]
    assert not engine.inbox.open_items()
    assert [(one.checks_passed, one.landing, one.unseen) for one in (first, second)] == [
        (True, None, False)
    ] * 2
    assert not (await bench.queue()).tasks
    assert bench.now(dependent).status == "queued"
    with pytest.raises(Conflict, match="Pick an attempt"):
        await bench.merge(second)

    checks = bench.checks_run
    picked = await engine.contests.pick(contest.id, second.id)
    assert (picked.status, picked.needs_you, picked.picked_id) == ("completed", False, second.id)
    assert (picked.result, picked.agent_id, picked.checks_passed) == ("Wrote b.", second.agent_id, True)
    assert bench.checks_run == checks
    assert git(bench.repo, "log", "-1", "--format=%s", picked.branch) == "Greet"
    assert (await bench.kept(contest, "notes.log")).read_text() == "kept\n"
    assert bench.now(first).landing == "discarded"
    await until(lambda: first.branch not in branches(bench.repo))
    assert bench.files(discarded_ref(first.id)) == {".gitignore", "a.txt"}

    await reaches(engine, dependent, "completed")
    with pytest.raises(Conflict, match="builds on the picked attempt"):
        await engine.contests.pick(contest.id, first.id)
    await bench.merge(dependent)
    assert bench.files() == {".gitignore", "b.txt", "c.txt"}
    await until(lambda: not Path(picked.worktree_path).exists())
    assert (await bench.kept(contest, "notes.log")).read_text() == "kept\n"
    assert "undo_pick" not in bench.now(contest).actions


async def test_every_attempt_starts_at_one_commit_that_holds_the_dependencies(engine, bench, configure):
    parents = [await bench.done("echo 1 > one.txt"), await bench.done("echo 2 > two.txt")]
    configure(max_concurrent_agents=1)
    moves_main = f"git -C {bench.repo} -c user.name=U -c user.email=u@x.test commit -qm Moved --allow-empty"
    agent = rival(engine, f"cat one.txt two.txt > both.txt; {moves_main}", permissions="full")
    contest = add_contest(engine, agent, agent, depends_on=[one.id for one in parents])
    first, second = await awaits(engine, contest)
    assert git(bench.repo, "rev-parse", f"{first.branch}^") == git(
        bench.repo, "rev-parse", f"{second.branch}^"
    )
    assert first.completed_at <= second.started_at
    await engine.contests.pick(contest.id, second.id)
    assert await bench.shown(contest) == {
        "one.txt": parents[0].id,
        "two.txt": parents[1].id,
        "both.txt": contest.id,
    }


async def test_an_early_pick_stops_the_rest(engine, bench, configure):
    configure(max_concurrent_agents=2)
    contest = add_contest(engine, A, "echo half > half.txt; sleep 60", "sleep 60", "sleep 60")
    first, slow, *_ = await attempts_of(engine, contest)
    await reaches(engine, first, "completed")
    await until(lambda: (folder := bench.now(slow).worktree_path) and Path(folder, "half.txt").exists())
    with pytest.raises(Conflict, match="Only one that completed"):
        await engine.contests.pick(contest.id, slow.id)
    await engine.contests.pick(contest.id, first.id)
    await reaches(engine, contest, "completed")
    assert [one.end_reason for one in await attempts_of(engine, contest)] == [None, *["stopped"] * 3]
    await until(lambda: len(branches(bench.repo)) == 1)
    assert (await bench.kept(slow, "half.txt")).read_text() == "half\n"


async def test_a_revised_attempt_is_not_picked_as_it_was_shown(engine, bench):
    contest = add_contest(engine, rival(engine, A, "echo more > more.txt"), B)
    first, second = await awaits(engine, contest)
    shown = (await engine.changes.diff(first.id)).commits
    engine.tasks.revise(first.id, "Again.")
    assert not bench.now(contest).needs_you
    await awaits(engine, contest)
    assert bench.now(second).completed_at == second.completed_at
    with pytest.raises(Conflict, match="changed since it was shown"):
        await engine.contests.pick(contest.id, first.id, shown)
    await engine.contests.pick(contest.id, first.id, (await engine.changes.diff(first.id)).commits)
    assert set(await bench.shown(contest)) == {"a.txt", "more.txt"}
    with pytest.raises(Conflict, match="An attempt was picked"):
        engine.tasks.revise(first.id, "Again.")
    with pytest.raises(Invalid, match="not one of"):
        await engine.contests.pick(contest.id, contest.id)


async def test_a_pick_can_be_changed_and_undone_and_no_work_is_lost(engine, bench):
    contest = add_contest(
        engine, rival(engine, A, "echo more > more.txt"), rival(engine, B, "echo x > x.txt")
    )
    first, second = await awaits(engine, contest)
    await engine.contests.pick(contest.id, first.id)
    engine.tasks.revise(contest.id, "Again.")
    with pytest.raises(Conflict, match="unfinished"):
        await engine.contests.undo_pick(contest.id)
    await reaches(engine, contest, "completed")

    await engine.contests.pick(contest.id, second.id)
    assert set(await bench.shown(contest)) == {"b.txt"}
    undone = await engine.contests.undo_pick(contest.id)
    assert (undone.needs_you, undone.landing, undone.branch, undone.result) == (True, None, None, None)
    assert [set(await bench.shown(one)) for one in (first, second)] == [{"a.txt", "more.txt"}, {"b.txt"}]

    await engine.contests.pick(contest.id, first.id)
    await until(lambda: not Path(second.worktree_path).exists())
    await engine.contests.pick(contest.id, second.id)
    engine.tasks.revise(contest.id, "Again.")
    await reaches(engine, contest, "completed")
    await bench.merge(contest)
    assert bench.files() == {"b.txt", "x.txt"}


async def test_only_the_picked_attempt_is_reviewed_and_merged_automatically(engine, bench, tmp_path):
    reviewer = judge(engine, tmp_path / "heard", '{"verdict": "approved"}')
    await bench.change(reviewers=[reviewer.id], auto_merge=True)
    contest = add_contest(engine, A, B)
    _, second = await awaits(engine, contest)
    assert not (tmp_path / "heard").exists()
    assert not bench.files()
    await engine.contests.pick(contest.id, second.id)
    await bench.lands_as(contest, "merged")
    assert [verdict.state for verdict in engine.reviews.verdicts(contest.id)] == ["approved"]
    assert bench.files() == {"b.txt"}


async def test_a_contest_in_scratch_folders_has_the_picked_folder(engine):
    contest = add_contest(engine, A, B, project_id=None)
    first, second = await awaits(engine, contest)
    picked = await engine.contests.pick(contest.id, second.id)
    assert [path.name for path in Path(picked.worktree_path).glob("*.txt")] == ["b.txt"]
    picked = await engine.contests.pick(contest.id, first.id)
    assert [path.name for path in Path(picked.worktree_path).glob("*.txt")] == ["a.txt"]
    assert Path(second.worktree_path, "b.txt").exists()


async def test_a_pick_that_was_stored_is_carried_out_after_a_crash(idle_engine, home, repo, monkeypatch):
    await idle_engine.start()
    await add_project(idle_engine, repo)
    contest = add_contest(idle_engine, A, B)
    first, second = await awaits(idle_engine, contest)

    async def never(*_):
        return True

    with monkeypatch.context() as patch:
        patch.setattr(idle_engine.phases, "step", never)
        patch.setattr(Contests, "_settled", never)
        await idle_engine.contests.pick(contest.id, first.id)
        await idle_engine.stop()
    engine = Engine(home)
    await engine.start()
    try:
        done = await reaches(engine, contest, "completed")
        assert (done.branch, engine.tasks.get(second.id).landing) == (first.branch, "discarded")
        assert len(engine.tasks.matching(TaskQuery())) == 3
    finally:
        await engine.stop()
