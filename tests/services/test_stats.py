import asyncio
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from statistics import mean
from zoneinfo import ZoneInfo

import pytest
from sqlmodel import select

from agentcal_desktop.domain.days import instant
from agentcal_desktop.domain.errors import Invalid, NotFound
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.store.tables import RunRow, TaskRow
from benchmarks.history import seed
from tests.support.agents import add_task, scripted_agent
from tests.support.waiting import reaches


@pytest.fixture(params=["UTC", "Pacific/Auckland"])
async def seeded(home, request, monkeypatch):
    monkeypatch.setattr("agentcal_desktop.store.database.get_localzone", lambda: ZoneInfo(request.param))
    seed(home, 600)
    engine = Engine(home)
    yield engine
    await engine.stop()


def known_sum(values):
    known = [value for value in values if value is not None]
    return pytest.approx(sum(known), abs=1e-5) if known else None


def endings(tasks):
    completed = [task for task in tasks if (task.archived_from or task.status) == "completed"]
    failed = [task for task in tasks if (task.archived_from or task.status) == "failed"]
    return (
        len(completed),
        len(failed),
        pytest.approx(mean(task.actual_duration_min for task in completed), abs=0.011) if completed else None,
        pytest.approx(100 * len(completed) / len(completed + failed), abs=0.11)
        if completed + failed
        else None,
    )


def usage(runs):
    return (
        len(runs),
        known_sum(run.input_tokens + run.output_tokens for run in runs),
        known_sum(run.cost_usd for run in runs),
        sum(run.cost_usd is None for run in runs),
    )


def check_against_rows(engine, days, project_id):
    zone = engine.store.zone
    with engine.store.read() as session:
        tasks = [task for task in session.exec(select(TaskRow)) if project_id in (None, task.project_id)]
        ids = {task.id for task in tasks}
        runs = [run for run in session.exec(select(RunRow)) if run.task_id in ids]
    ended_tasks = [(task.completed_at.astimezone(zone).date(), task) for task in tasks if task.completed_at]
    ended_runs = [(run.ended_at.astimezone(zone).date(), run) for run in runs]

    def within(part, ended):
        return [row for day, row in ended if part.first_day <= day <= part.last_day]

    stats = engine.stats.summary(days, project_id)
    totals = stats.totals
    assert totals.total_tasks == len(tasks)
    assert (totals.completed_tasks, totals.failed_tasks, totals.avg_duration_min, totals.success_rate) == (
        endings(tasks)
    )
    assert stats.by_status == dict.fromkeys(Status, 0) | Counter(task.status for task in tasks)
    for series in ([stats.period], stats.daily, stats.weekly, stats.monthly):
        assert sum((part.last_day - part.first_day).days + 1 for part in series) == days
        for part in series:
            ended = within(part, ended_tasks)
            assert (part.completed, part.failed, part.avg_duration_min, part.success_rate) == endings(ended)
            assert (part.runs, part.tokens, part.cost_usd, part.unpriced_runs) == usage(
                within(part, ended_runs)
            )
    assert len(stats.agent_utilization) == 3
    offered = 3 * (datetime.now(UTC) - instant(stats.period.first_day, 0, zone))
    for agent in stats.agent_utilization:
        own = [run for run in within(stats.period, ended_runs) if run.agent_id == agent.agent_id]
        busy = sum((run.ended_at - run.started_at for run in own), timedelta())
        assert (agent.runs, agent.tokens, agent.cost_usd, agent.unpriced_runs) == usage(own)
        assert agent.busy_minutes == pytest.approx(busy / timedelta(minutes=1), abs=0.02)
        assert agent.utilization == pytest.approx(100 * busy / offered, abs=0.06)


async def test_statistics_equal_a_plain_recomputation(seeded):
    shop, billing = seeded.projects.all()
    add_task(seeded, hold=True, project_id=shop.id)
    seeded.tasks.archive(add_task(seeded, hold=True, project_id=billing.id).id)
    failed = seeded.tasks.matching(TaskQuery(status=(Status.FAILED,), limit=2))
    seeded.tasks.retry(failed[0].id)
    await seeded.tasks.delete(failed[1].id)
    for days, project_id in ((365, None), (30, None), (90, shop.id), (45, billing.id)):
        check_against_rows(seeded, days, project_id)


async def test_archiving_changes_only_the_count_by_status(seeded):
    before = seeded.stats.summary(365)
    for task in seeded.tasks.matching(TaskQuery(status=(Status.COMPLETED, Status.FAILED), limit=10)):
        seeded.tasks.archive(task.id)
    after = await asyncio.to_thread(seeded.stats.summary, 365)
    assert after.by_status[Status.ARCHIVED] == before.by_status[Status.ARCHIVED] + 10
    # Utilisation follows the clock.
    assert replace(after, by_status={}, agent_utilization=[]) == replace(
        before, by_status={}, agent_utilization=[]
    )


async def test_real_runs_are_counted_and_their_cost_is_unknown(engine):
    scripted_agent(engine)
    await reaches(engine, add_task(engine, project_id=None), "completed")
    await reaches(engine, add_task(engine, "sys.exit(1)", project_id=None), "failed")
    stats = engine.stats.summary(2)
    assert (stats.totals.total_tasks, stats.totals.success_rate) == (2, 50)
    assert (stats.period.runs, stats.period.unpriced_runs, stats.period.cost_usd) == (2, 2, None)
    assert stats.agent_utilization[0].runs == 2


@pytest.mark.parametrize("first_weekday", [0, 6])
async def test_an_empty_home_has_whole_series_of_unknowns(idle_engine, first_weekday):
    stats = idle_engine.stats.summary(70, first_weekday=first_weekday)
    assert stats.totals.total_tasks == stats.totals.success_rate == 0
    assert {(day.completed, day.success_rate, day.cost_usd) for day in stats.daily} == {(0, None, None)}
    assert {week.first_day.weekday() for week in stats.weekly[1:]} == {first_weekday}
    assert {month.first_day.day for month in stats.monthly[1:]} == {1}


async def test_bad_requests_are_refused(idle_engine):
    for days in (0, -1, 10**12):
        with pytest.raises(Invalid, match="days"):
            idle_engine.stats.summary(days)
    with pytest.raises(NotFound):
        idle_engine.stats.summary(project_id="nothing")
