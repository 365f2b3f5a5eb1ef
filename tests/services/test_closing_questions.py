"""An agent that changes nothing and ends with a question."""

import pytest

from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.features.schedules.inputs import ScheduleInput
from agentcal_desktop.services.support.inputs import ConfigInput
from tests.support.agents import add_project, add_task, script, scripted_agent
from tests.support.inbox import start_pipeline
from tests.support.waiting import reaches, until

ASKS = "print('Postgres or SQLite?')"
ASKS_UNTIL_TOLD = """
if 'DuckDB' in later:
    write('db', 'chosen')
    print('It is stored. Shall I add an index?')
else:
    print('Which one?', '- Postgres', '- MariaDB', sep=chr(10))
"""


@pytest.fixture(params=["project", "scratch"])
async def place(request, engine, repo):
    scripted_agent(engine)
    return {"project_id": (await add_project(engine, repo)).id if request.param == "project" else None}


async def question(engine):
    (item,) = await until(engine.inbox.open_items)
    return item


async def test_its_dependent_waits_until_it_is_done_and_others_take_its_slot(engine, place):
    engine.settings.update(ConfigInput.parse({"max_concurrent_agents": 1}))
    task = add_task(engine, ASKS, **place)
    dependent = add_task(engine, depends_on=[task.id], **place)
    item = await question(engine)
    assert (item.kind, item.text, item.options) == ("question", "Postgres or SQLite?", ["It is done"])
    await reaches(engine, add_task(engine, **place), "completed")
    assert engine.tasks.get(task.id).needs_you
    assert engine.tasks.get(dependent.id).waiting.reason == "dependency"
    engine.inbox.answer(item.id, "it is done")
    await reaches(engine, dependent, "completed")
    assert len(engine.tasks.runs(task.id)) == 1


@pytest.mark.parametrize("by", ["answer", "redirect"])
async def test_the_agent_goes_on_with_the_answer_and_is_not_held_after_its_change(engine, place, by):
    task = add_task(engine, ASKS_UNTIL_TOLD, **place)
    item = await question(engine)
    assert item.options == ["Postgres", "MariaDB", "It is done"]
    if by == "answer":
        engine.inbox.answer(item.id, "DuckDB")
    else:
        engine.tasks.redirect(task.id, "DuckDB")
    assert (await reaches(engine, task, "completed")).result.startswith("It is stored.")
    assert engine.inbox.open_items() == []


async def test_a_follow_up_that_changes_nothing_is_held_each_time_it_asks(engine, place):
    task = add_task(engine, f"os.path.exists('a') or write('a', 'A'); {ASKS}", **place)
    await reaches(engine, task, "completed")
    engine.tasks.revise(task.id, "Store it too.")
    engine.inbox.answer((await question(engine)).id, "You choose.")
    await question(engine)
    assert len(engine.tasks.runs(task.id)) == 3
    await engine.tasks.kill(task.id)
    assert engine.inbox.open_items() == []


async def test_a_stage_asks_before_its_gate(engine, place):
    pipeline = start_pipeline(engine, ("One", ASKS, {"gate": "human"}), **place)
    engine.inbox.answer((await question(engine)).id, "It is done")
    gate = await question(engine)
    assert gate.kind == "gate"
    engine.inbox.answer(gate.id, "approve")
    await reaches(engine, pipeline, "completed")


async def test_a_firing_just_delivers_its_message(engine, place):
    fields = {"name": "Ask", "cron_expr": "@yearly", "description": script(ASKS)}
    schedule = await engine.schedules.create(ScheduleInput.parse(fields | place))
    task = engine.schedules.run_now(schedule.id)
    assert (await reaches(engine, task, "completed")).result == "Postgres or SQLite?"


async def test_the_question_outlasts_a_restart(engine, home):
    scripted_agent(engine)
    task = add_task(engine, ASKS, project_id=None)
    item = await question(engine)
    await engine.stop()
    again = Engine(home)
    try:
        await again.start()
        await reaches(again, add_task(again, project_id=None), "completed")
        assert again.inbox.open_items() == [item]
        again.inbox.answer(item.id, "It is done")
        await reaches(again, task, "completed")
    finally:
        await again.stop()
