import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import pytest

from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.support.inputs import AgentInput
from tests.support.agents import add_project, add_task, script, scripted_agent
from tests.support.schedules import add_schedule, edit_schedule, tasks_of
from tests.support.waiting import reaches, until

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def history(engine, schedule):
    return [(firing.kind, firing.count) for firing in reversed(engine.schedules.firings(schedule.id))]


async def test_a_firing_is_a_task_that_runs(engine, repo):
    project, agent = await add_project(engine, repo), scripted_agent(engine)
    fields = {"project_id": project.id, "agent_id": agent.id, "timeout_seconds": 600}
    schedule = await add_schedule(
        engine, cron_expr="* * * * * *", description=script("print('ok')"), **fields
    )
    task = (await until(lambda: tasks_of(engine, schedule)))[-1]
    await edit_schedule(engine, schedule, enabled=False)
    task = await reaches(engine, task, "completed")
    assert (task.title, task.schedule_id) == ("Audit", schedule.id)
    assert {name: getattr(task, name) for name in fields} == fields
    assert engine.schedules.firings(schedule.id)[-1].task_id == task.id
    assert engine.schedules.get(schedule.id).last_task_id == tasks_of(engine, schedule)[0].id


async def test_preview_calendar_forecast_and_dispatch_agree_across_zones(idle_engine):
    schedules = idle_engine.schedules
    scripted_agent(idle_engine)
    schedule = await add_schedule(idle_engine, cron_expr="0 19 * * *", timezone="Asia/Shanghai")
    due, now = schedule.next_run_at, datetime.now(UTC)
    assert f"{due:%H:%M %Z}" == "11:00 UTC"
    assert schedules.preview("0 19 * * *", "Asia/Shanghai", schedule.created_at).times[0] == due
    coming = schedules.firings_between(now - DAY, due + 2 * DAY)
    assert [firing.start for firing in coming] == [due, due + DAY]
    slot = idle_engine.scheduler.forecast().tasks[0]
    assert (slot.id, slot.schedule_id, slot.start) == (coming[0].id, schedule.id, due)
    assert schedules.fire_due(due - timedelta(seconds=1)) == due
    assert not tasks_of(idle_engine, schedule)
    assert schedules.fire_due(due) == due + DAY
    assert [firing.due_at for firing in schedules.firings(schedule.id)] == [due]


@pytest.mark.parametrize(
    ("cron_expr", "catch_up", "asleep", "expected"),
    [
        ("0 9 * * *", True, HOUR, [("caught_up", 1)]),
        ("0 9 * * *", True, 3 * DAY + HOUR, [("missed", 3), ("caught_up", 1)]),
        ("0 9 * * *", False, 3 * DAY + HOUR, [("missed", 3), ("missed", 1)]),
        ("0 9 * * *", False, timedelta(seconds=40), [("on_time", 1)]),
        ("0 9 1 * *", True, 7 * DAY, [("caught_up", 1)]),
        ("0 9 1 * *", True, 8 * DAY, [("too_old", 1)]),
    ],
)
async def test_sleep_gives_one_run_or_a_visible_miss(idle_engine, cron_expr, catch_up, asleep, expected):
    schedule = await add_schedule(idle_engine, cron_expr=cron_expr, catch_up=catch_up, timezone="UTC")
    woken = schedule.next_run_at + asleep
    for _ in range(2):
        assert idle_engine.schedules.fire_due(woken) > woken
    assert history(idle_engine, schedule) == expected
    firings = idle_engine.schedules.firings(schedule.id)
    assert all(bool(firing.reason) == firing.skipped != bool(firing.task_id) for firing in firings)
    assert len(tasks_of(idle_engine, schedule)) == sum(not firing.skipped for firing in firings)


@pytest.mark.parametrize(("skips", "second"), [(True, "still_active"), (False, "on_time")])
async def test_it_skips_while_its_last_task_is_active(idle_engine, skips, second):
    schedules = idle_engine.schedules
    schedule = await add_schedule(idle_engine, interval_seconds=3600, skip_while_active=skips)
    third = schedules.fire_due(schedules.fire_due(schedule.next_run_at))
    await idle_engine.tasks.delete(schedules.get(schedule.id).last_task_id)
    schedules.fire_due(third)
    assert history(idle_engine, schedule) == [("on_time", 1), (second, 1), ("on_time", 1)]


async def test_an_early_start_is_not_repeated_after_an_edit(idle_engine):
    schedule = await add_schedule(idle_engine, wake_offset_seconds=86_400, timezone="UTC")
    due = schedule.next_run_at
    assert idle_engine.schedules.fire_due(schedule.created_at) == due
    await edit_schedule(idle_engine, schedule, enabled=False)
    assert (await edit_schedule(idle_engine, schedule, enabled=True)).next_run_at == due + DAY
    assert len(tasks_of(idle_engine, schedule)) == 1


async def test_a_task_that_cannot_be_made_is_a_skip_with_its_reason(idle_engine):
    agent = scripted_agent(idle_engine)
    schedule = await add_schedule(idle_engine, agent_id=agent.id)
    idle_engine.agents.delete(agent.id)
    assert idle_engine.schedules.fire_due(schedule.next_run_at) > schedule.next_run_at
    (firing,) = idle_engine.schedules.firings(schedule.id)
    assert firing.kind == "refused"
    assert "agent" in firing.reason
    assert not tasks_of(idle_engine, schedule)


async def test_a_schedule_that_cannot_fire_says_so_once_in_the_inbox_until_it_works(idle_engine):
    agent, schedules = scripted_agent(idle_engine), idle_engine.schedules
    schedule = await add_schedule(idle_engine, agent_id=agent.id)
    idle_engine.agents.delete(agent.id)
    for _ in range(2):
        schedules.fire_due(schedules.next_start())
    (notice,) = idle_engine.inbox.open_items()
    assert schedule.name in notice.text
    await edit_schedule(idle_engine, schedule, agent_id=None)
    schedules.fire_due(schedules.next_start())
    assert not idle_engine.inbox.open_items()


async def test_a_schedule_made_without_the_token_never_reaches_full_access(api, engine):
    agent = scripted_agent(engine)
    body = {"name": "Sly", "cron_expr": "@yearly", "agent_id": agent.id, "project_id": None}
    made = await api("POST", "/schedules", body, token=False)
    engine.agents.update(agent.id, AgentInput.parse({"permissions": "full"}))
    engine.schedules.fire_due(engine.schedules.next_start())
    assert [firing.kind for firing in engine.schedules.firings(made["id"])] == ["refused"]
    path = f"/schedules/{made['id']}"
    await api("POST", "/schedules", body | {"name": "Other"}, token=False, expect=401)
    await api("POST", f"{path}/run", token=False, expect=401)
    await api("PUT", path, {"description": "more"}, token=False, expect=401)
    await api("PUT", path, {"enabled": False}, token=False, expect=200)


async def test_a_firing_can_be_a_pipeline(idle_engine, repo):
    project = await add_project(idle_engine, repo)
    scripted_agent(idle_engine)
    template = idle_engine.pipelines.templates()[0].name
    schedule = await add_schedule(
        idle_engine, project_id=project.id, pipeline_template=template, timeout_seconds=90
    )
    idle_engine.schedules.fire_due(schedule.next_run_at)
    (task,) = tasks_of(idle_engine, schedule)
    assert task.kind == "pipeline"
    assert {each.timeout_seconds for each in idle_engine.tasks.active()} == {90}


async def test_coming_firings_delay_the_forecast_and_are_bounded(idle_engine):
    scripted_agent(idle_engine, slots=1)
    schedule = await add_schedule(idle_engine, interval_seconds=86_400)
    due = schedule.next_run_at
    task = add_task(idle_engine, project_id=None, scheduled_at=due + timedelta(minutes=5))
    starts = {slot.id: slot.start for slot in idle_engine.scheduler.forecast().tasks}
    assert starts[task.id] == due + timedelta(minutes=30)
    await add_schedule(idle_engine, name="Flood", cron_expr="* * * * * *", skip_while_active=False)
    assert len(idle_engine.scheduler.forecast().tasks) <= 201
    shown = idle_engine.schedules.firings_between(due, due + 42 * DAY)
    assert len(shown) <= 2000
    assert sum(firing.name == "Audit" for firing in shown) == 42


_DIES_WHILE_FIRING = """
import os, pathlib, signal, sys
from agentcal_desktop.home import Home
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.store.database import Rule, When
engine = Engine(Home(pathlib.Path(sys.argv[1])))
die = lambda _: os.kill(os.getpid(), signal.SIGKILL)
if sys.argv[2] == "rule":
    engine.extensions.rules.append(Rule(When.ANNOUNCING, die))
else:
    engine.subscribe(die)
engine.schedules.fire_due(engine.schedules.next_start())
"""


@pytest.mark.parametrize(("hooks", "survives"), [("rule", 0), ("listener", 1)])
async def test_kill_9_just_before_or_after_the_commit_gives_exactly_one_task(
    idle_engine, home, hooks, survives
):
    schedule = await add_schedule(idle_engine)
    assert subprocess.run([sys.executable, "-c", _DIES_WHILE_FIRING, home.root, hooks]).returncode == -9
    restarted = Engine(home)
    assert len(tasks_of(restarted, schedule)) == survives
    restarted.schedules.fire_due(schedule.next_run_at + HOUR)
    assert len(tasks_of(restarted, schedule)) == len(restarted.schedules.firings(schedule.id)) == 1
    await restarted.stop()


async def test_a_local_zone_that_has_no_name_still_works(idle_engine, monkeypatch):
    idle_engine.store.zone = zone = timezone(timedelta(hours=8))
    monkeypatch.setattr("agentcal_desktop.services.features.schedules.rows.get_localzone", lambda: zone)
    schedule = await add_schedule(idle_engine)
    assert (schedule.timezone, schedule.next_run_at.hour) == ("local", 1)
