"""The demo's night is made up, so these tests hold it to what the real engine finds."""

import subprocess
from pathlib import Path

import pytest

from agentcal_desktop.domain.conversations import Turn
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.runner.demo.scripts import all_scripts
from agentcal_desktop.runner.sandbox import probe
from agentcal_desktop.services.backend.backend import Backend
from agentcal_desktop.services.demo.home import prepare_demo
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.features.delivery.files import FilesInput
from agentcal_desktop.services.features.landing.inputs import MergeAllInput
from agentcal_desktop.services.features.rewind.inputs import RewindInput
from agentcal_desktop.services.support.inputs import ProjectInput
from tests.support.contests import attempts_of, awaits
from tests.support.previews import fetched, serving
from tests.support.repos import git
from tests.support.waiting import reaches, until


@pytest.fixture
async def demo(idle_engine):
    """The night's results by title. The work that the demo queues is taken away."""
    await prepare_demo(idle_engine)
    for task in reversed(idle_engine.tasks.matching(TaskQuery(status=("queued",)))):
        if task.parent_id is None:
            await idle_engine.tasks.delete(task.id)
    return {one.task.title: one.task for one in idle_engine.review_list.get().results}


def passes(project, folder):
    return subprocess.run(project.check_command, cwd=folder, capture_output=True).returncode == 0


async def test_each_made_up_check_and_each_prepared_revision_is_true(idle_engine, demo, tmp_path):
    [project], checkout = idle_engine.projects.all(), tmp_path / "clean"
    git(project.path, "worktree", "add", "--detach", str(checkout))
    contest = demo.pop("Show the wind's direction")
    ended = max(one.completed_at for one in await attempts_of(idle_engine, contest))
    assert contest.actual_duration_min == round((ended - contest.started_at).total_seconds() / 60, 3)
    assert not any(task.merged_at for task in idle_engine.tasks.matching(TaskQuery(unseen=True)))
    for task in (*demo.values(), *await attempts_of(idle_engine, contest)):
        outcomes = {run.number: run.outcome for run in idle_engine.tasks.runs(task.id)}
        for point in idle_engine.rewinds.checkpoints(task.id)[1:]:
            git(checkout, "checkout", "--quiet", "--force", point.commit)
            assert passes(project, checkout) == (outcomes[point.run_number + 1] == "succeeded"), task.title
        assert task.checks_passed and point.commit == task.head_commit == git(
            project.path, "rev-parse", task.branch
        )
        agent = idle_engine.agents.get(task.agent_id).name
        [script] = [one for one in all_scripts() if task.title.endswith(one.title) and one.agent == agent]
        assert script.next_turn(checkout) == script.turns[-1]
        for step in script.turns[-1].edits:
            step.make(checkout)
        assert passes(project, checkout) and script.next_turn(checkout) is None, task.title
    first, *_ = idle_engine.conversations.read(demo["Show the wind chill"].id).entries
    assert isinstance(first, Turn) and first.work.plan and first.work.commands
    assert first.work.files_changed == ["columns.py", "tests/test_wind_chill.py"]


async def test_a_morning_with_the_demo(demo, engine):
    [project] = engine.projects.all()
    conflicting, contest = demo["Add the Beaufort force"], demo["Show the wind's direction"]
    await engine.merge_queue.get(project.id)
    await until(lambda: not engine.tasks.matching(TaskQuery(landing=("checking",))))
    queue = await engine.merge_queue.get(project.id)
    assert queue.checked
    found = {one.id: (one.landing, one.reason) for one in queue.tasks}
    assert found == {one.id: (one.landing, one.landing_reason) for one in demo.values() if one != contest}

    await engine.changes.resolve_conflict(conflicting.id)
    engine.tasks.revise((chill := demo["Show the wind chill"]).id, "Name the limits.")
    await engine.rewinds.rewind((logo := demo["Redraw the logo"]).id, RewindInput.parse({"run_number": 1}))
    await engine.file_edits.take_in(
        demo["Export the readings"].id, FilesInput.parse({"paths": ["exports/sample.json"]})
    )
    engine.tasks.revise((await attempts_of(engine, contest))[2].id, "350 is north.")
    await awaits(engine, contest)
    ranked = sorted((await engine.contests.get(contest.id)).attempts, key=lambda one: one.rank)
    assert [one.number for one in ranked] == [2, 1, 3]
    await engine.contests.pick(contest.id, ranked[0].task.id)
    for task in (conflicting, chill, logo, contest):
        assert (await reaches(engine, task, "completed", seconds=90)).checks_passed
    assert "WARMEST_CELSIUS" in engine.tasks.get(chill.id).result
    assert "<<<" not in engine.tasks.get(conflicting.id).result

    report = await engine.changes.merge_all(project.id, MergeAllInput.parse({}))
    assert (set(report.merged), report.refused) == ({task.id for task in demo.values()}, [])
    assert passes(project, project.path) and Path(project.path, "exports/sample.json").exists()
    printed = subprocess.check_output([*project.check_command[:-1], "report.py"], cwd=project.path, text=True)
    assert all(words in printed for words in ("Feels like", "Force", "Pressure", "24 km/h N", "Icy wind"))


@pytest.mark.parametrize("has_sandbox", [True, False])
async def test_the_report_is_served_and_a_second_request_is_noted(demo, engine, monkeypatch, has_sandbox):
    if not has_sandbox:
        monkeypatch.setattr(probe, "problem", lambda _: "There is none.")
    task = demo["Show the wind chill"]
    await engine.previews.run_task(task.id)
    try:
        assert "Feels like" in await fetched((await serving(engine, task.id)).address)
    finally:
        await engine.previews.stop(task.id)
    Path(task.worktree_path, "columns.py").write_text(
        Path(task.worktree_path, "columns.py").read_text().replace("4.8", "5")
    )  # the prepared revision no longer fits
    engine.tasks.revise(task.id, "Use Kelvin.\n\nEverywhere.")
    assert (await reaches(engine, task, "completed", seconds=90)).checks_passed
    [note] = Path(task.worktree_path, "changes").iterdir()
    assert note.read_text().endswith("be done.\n\n> Use Kelvin.\n>\n> Everywhere.\n")


async def test_a_guest_shows_the_results_as_they_are_stored(home, demo):
    guest, task = Engine(home, as_guest=True), demo["Show the wind chill"]
    try:
        await Backend(guest).tasks.mark_seen([task.id])
        queue = await guest.merge_queue.get(task.project_id)
        assert guest.tasks.get(task.id).unseen and queue.problem is None
        assert sorted(one.landing for one in queue.tasks) == ["conflict", *["ready"] * 6]
    finally:
        await guest.stop()


async def test_the_commands_follow_a_moved_installation_unless_they_were_replaced(idle_engine, demo):
    [project] = idle_engine.projects.all()
    given = {"check_command": ["/gone/python", "check.py"], "run_command": "make serve"}
    await idle_engine.projects.update(project.id, ProjectInput.parse(given))
    await prepare_demo(idle_engine)
    now = idle_engine.projects.get(project.id)
    assert (now.check_command, now.run_command) == (project.check_command, "make serve")
