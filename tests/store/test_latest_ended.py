from datetime import UTC, datetime, timedelta

from sqlalchemy import event

from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.backend.backend import Backend
from agentcal_desktop.store import task_queries
from tests.support.agents import scripted_agent
from tests.support.panel import held_task, set_columns


async def test_an_agents_recent_tasks_are_those_that_ended_last(idle_engine):
    agent, now = scripted_agent(idle_engine), datetime.now(UTC)
    for number in range(6):  # the first to be made is the last to end
        task = held_task(idle_engine, str(number), agent_id=agent.id)
        set_columns(
            idle_engine, task, status=Status.COMPLETED, completed_at=now - timedelta(hours=number + 1)
        )
    set_columns(idle_engine, held_task(idle_engine, "PR", agent_id=agent.id), status=Status.PR_OPEN)
    (overview,) = await Backend(idle_engine).agents.overview(3)
    assert [task.title for task in overview.recent] == ["PR", "0", "1"]


async def test_the_latest_endings_are_found_without_reading_the_agents_history(idle_engine):
    asked = []
    with idle_engine.store.connect() as connection:
        event.listen(connection, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
        task_queries.latest_ended(connection, idle_engine.store.estimates, "agent", 5)
        ended, in_review = (
            str(connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values).all())
            for sql, values in asked[-2:]
        )
    assert "ix_task_ended" in ended and "ORDER BY" not in ended
    assert "(status=?)" in in_review
