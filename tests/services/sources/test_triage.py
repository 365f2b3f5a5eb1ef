from datetime import UTC, datetime, timedelta

import pytest

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.records import Caller
from agentcal_desktop.domain.sources import Found
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.services.features.sources.triage import Intake
from agentcal_desktop.services.mcp.run_tools import RunTools
from agentcal_desktop.services.support.inputs import ProjectInput, TaskInput
from tests.support.agents import add_task, scripted_agent
from tests.support.sources import proposals, tasks_of
from tests.support.waiting import logs, reaches, until


def propose(engine, project, title="Work", after=(), rule="ask", minutes=60):
    with engine.store.write() as transaction:
        found = Found(title=title, text="Said outside", origin="a test", estimate_min=minutes)
        row = Intake(engine, transaction, project.id, rule).add(found, depends_on=[task.id for task in after])
    return engine.tasks.get(row.id)


def answer(engine, task, word, comment=None):
    engine.inbox.answer(proposals(engine)[task.title].id, word, comment)
    return engine.tasks.get(task.id)


async def set_hours(engine, project):
    """Two hours that are well ahead. Gives when they open."""
    opens = (datetime.now(engine.store.zone) + timedelta(hours=5)).replace(minute=0, second=0, microsecond=0)
    hours = f"{opens:%H:%M}-{opens + timedelta(hours=2):%H:%M}"
    await engine.projects.update(project.id, ProjectInput(agent_hours=hours))
    return opens.astimezone(UTC)


async def test_accepting_makes_it_the_persons_work(engine, project):
    task = propose(engine, project)
    item = proposals(engine)["Work"]
    assert (item.options, item.data) == (["accept", "dismiss"], {"origin": "a test", "quote": "Said outside"})
    with pytest.raises(Invalid):
        answer(engine, task, "approve")
    task = answer(engine, task, "accept", "Keep it small.")
    assert (task.hold, task.trusted, task.needs_you) == (False, True, False)
    assert task.description.endswith("```\n\nKeep it small.")


async def test_a_rule_gives_no_work_to_an_agent_with_full_access(engine, project, tmp_path):
    scripted_agent(engine, permissions="full")
    task = propose(engine, project, rule="accept")
    assert (task.hold, task.trusted, task.waiting.reason) == (False, False, "no_agent")
    assert not proposals(engine)
    assert propose(engine, project, rule="schedule").hold  # the project has no hours
    await engine.projects.update(project.id, ProjectInput(swarm_dir=str(tmp_path)))
    assert propose(engine, project, rule="accept").hold


async def test_other_ways_of_deciding_settle_the_item(engine, project):
    spawned, released, archived, killed, deleted, edited = (
        propose(engine, project, name) for name in "abcdef"
    )
    engine.tasks.spawn(spawned.id, Caller("api", trusted=False))
    engine.tasks.update(released.id, TaskInput(hold=False))
    engine.tasks.archive(archived.id)
    await engine.tasks.kill(killed.id)
    await engine.tasks.delete(deleted.id)
    engine.tasks.update(edited.id, TaskInput(description="Mine"))
    assert list(proposals(engine)) == ["f"]
    assert [title for title, task in tasks_of(engine).items() if task.needs_you] == ["f"]
    assert not engine.tasks.get(spawned.id).trusted


async def test_dismissing_frees_the_proposals_that_came_after(engine, project):
    first = propose(engine, project, "First")
    second = propose(engine, project, "Second", [first])
    assert answer(engine, first, "dismiss").status == "archived"
    assert engine.tasks.get(second.id).depends_on == []
    assert engine.tasks.restore(first.id).hold


@pytest.mark.parametrize("paused", [False, True])
async def test_scheduling_fills_one_night_and_then_the_next(engine, project, configure, paused):
    configure(max_concurrent_agents=1, paused=paused)
    scripted_agent(engine)
    tasks = [propose(engine, project, name) for name in "ab"]
    opens = await set_hours(engine, project)
    assert proposals(engine)["a"].options == ["accept", "schedule", "dismiss"]
    tasks = [
        *(answer(engine, task, "schedule") for task in tasks),
        propose(engine, project, "c", rule="schedule"),
    ]
    starts = [opens, opens + timedelta(hours=1), opens + timedelta(days=1)]
    assert [task.scheduled_at for task in tasks] == starts
    assert [task.trusted for task in tasks] == [True, True, False]
    if not paused:
        assert [slot.start for slot in engine.scheduler.forecast().tasks] == starts


async def test_a_task_scheduled_before_its_parent_moves_behind_it(engine, project):
    scripted_agent(engine)
    opens = await set_hours(engine, project)
    parent = propose(engine, project, "Parent", minutes=90)
    child = answer(engine, propose(engine, project, "Child", [parent]), "schedule")
    assert answer(engine, parent, "schedule").scheduled_at == opens
    assert engine.tasks.get(child.id).scheduled_at == opens + timedelta(days=1)


async def test_an_agents_follow_up_waits_for_the_person(engine, project, tmp_path):
    scripted_agent(engine)
    author = add_task(engine, f"print('begun'); wait_for({str(tmp_path / 'go')!r})")
    await logs(engine, author, "begun")
    tools = RunTools(RunFolder(engine.logs.folder(author.id, 1).path))
    for title in ("Split the parser", "split the  parser"):
        await tools.propose_task(title, "It is 900 lines.", "low")
    await until(lambda: proposals(engine))
    (tmp_path / "go").touch()
    await reaches(engine, author, "completed")

    (item,) = proposals(engine).values()
    task = engine.tasks.get(item.task_id)
    assert (task.title, task.priority, task.project_id) == ("Split the parser", "low", project.id)
    assert (task.hold, task.trusted, item.data["quote"]) == (True, False, "It is 900 lines.")
