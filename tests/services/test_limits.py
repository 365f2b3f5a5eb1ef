"""Work goes on by itself when a limit is over."""

from datetime import timedelta

from agentcal_desktop.services.agents.service import agent_row, announce
from agentcal_desktop.services.tasks.budgets import Budgets
from agentcal_desktop.store.tables import RunRow, utc_now
from tests.support.agents import add_task, scripted_agent
from tests.support.waiting import reaches


async def test_the_scheduler_wakes_at_the_end_of_a_limit_that_no_task_names(engine):
    limited, _ = scripted_agent(engine), scripted_agent(engine, name="Other", slots=1)
    reset = utc_now() + timedelta(hours=1)
    with engine.store.write() as transaction:
        announce(
            transaction, agent_row(transaction.session, limited.id).sqlmodel_update({"limited_until": reset})
        )
    await reaches(engine, add_task(engine, "time.sleep(60)", project_id=None), "running")
    assert add_task(engine, project_id=None).waiting.reason == "slots"
    assert engine.scheduler.dispatch() == reset


async def test_a_new_day_takes_back_the_question_about_the_last_days_budget(engine, configure, monkeypatch):
    scripted_agent(engine)
    configure(daily_max_cost_usd=1.0)
    task = add_task(engine, project_id=None)
    with engine.store.write() as transaction:
        run = RunRow(
            task_id=task.id, number=1, purpose="agent", outcome="failed", cost_usd=2, ended_at=utc_now()
        )
        transaction.session.add(run)
        transaction.count_run(run)
    with engine.store.write() as transaction:
        engine.budgets.enforce(transaction, transaction.task(task.id))
    engine.scheduler.dispatch()
    assert engine.tasks.get(task.id).waiting.reason == "budget"
    assert [item.kind for item in engine.inbox.open_items()] == ["budget"]

    monkeypatch.setattr(Budgets, "_today", engine.budgets._today + timedelta(days=1))
    engine.scheduler.dispatch()
    assert not engine.inbox.open_items()
    await reaches(engine, task, "completed")
