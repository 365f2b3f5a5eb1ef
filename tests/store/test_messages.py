"""A stored message keeps its template, and nothing but its English leaves the engine."""

import json
import sys

from agentcal_desktop.domain.states import Status
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.support.inputs import AgentInput, TaskInput
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.task_details import LandingDetails
from tests.support.messages import in_chinese
from tests.support.waiting import reaches

CANCELLED = Text("It was not merged. {refusal}", refusal=Text("It was cancelled."))


def held_task(engine):
    return engine.tasks.create(TaskInput.parse({"title": "A", "hold": True, "project_id": None}))


async def test_columns_details_and_history_keep_the_template(engine):
    task = held_task(engine)
    with engine.store.write() as transaction:
        row = transaction.task(task.id)
        row.error = LandingDetails.of(row).refusal = CANCELLED
    with engine.store.read() as session:
        refusal = LandingDetails.of(session.get_one(TaskRow, task.id)).refusal
    read = engine.tasks.get(task.id)
    changed = engine.tasks.history(task.id)[-1].changes["error"][1]
    assert [in_chinese(one) for one in (read.error, refusal, changed)] == ["未能合并。已取消。"] * 3
    assert in_chinese(read.waiting.detail) == "已搁置，直到你取消搁置或启动它。"


async def test_english_without_a_template_is_read_back_as_it_is(engine):
    task = held_task(engine)
    with engine.store.write() as transaction:
        transaction.session.connection().exec_driver_sql("UPDATE task SET error = 'It was cancelled.'")
    assert in_chinese(engine.tasks.get(task.id).error) == "It was cancelled."


async def test_a_runs_error_reaches_the_task_with_its_template_and_the_api_without(engine, api):
    command = [sys.executable, "-c", "print('It was cancelled.'); raise SystemExit(3)"]
    engine.agents.create(
        AgentInput.parse({"name": "Ada", "type": "command", "command": command, "permissions": "full"})
    )
    task = engine.tasks.create(TaskInput.parse({"title": "A", "max_retries": 0, "project_id": None}))
    await reaches(engine, task, Status.FAILED)

    assert in_chinese(engine.tasks.get(task.id).error) == "已退出，退出码 3。\nIt was cancelled."
    for path in (f"/tasks/{task.id}", f"/tasks/{task.id}/runs", "/audit"):
        reply = json.dumps(await api("GET", path))
        assert "Exited with code 3." in reply and "\\u0000" not in reply
