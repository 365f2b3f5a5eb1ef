"""Budgets, shared logins and unattended approvals, with the real CLIs, since only they report usage."""

import time

import pytest

from agentcal_desktop.services.support.inputs import TaskInput
from tests.support.agents import add_task, script, scripted_agent
from tests.support.waiting import reaches, until


def scratch(engine, **fields):
    return engine.tasks.create(TaskInput.parse({"title": "T", "project_id": None} | fields))


def waiting(engine, task):
    return (reason := engine.tasks.get(task.id).waiting) and reason.reason


@pytest.mark.parametrize(
    ("kind", "cap"), [("codex", {"max_tokens": 2000}), ("claude", {"max_cost_usd": 0.001})]
)
async def test_a_task_stops_at_its_cap_with_its_work_kept_and_goes_on_when_allowed(
    engine, real_cli, kind, cap
):
    agent = real_cli(kind)
    agent.register(engine)
    agent.script(agent.run("echo kept > work"), agent.run("sleep 0.3") | {"repeat": True, "delay": 0.5})
    task = scratch(engine, **cap)
    [item] = await until(engine.inbox.open_items)
    assert (item.kind, item.task_id, waiting(engine, task)) == ("budget", task.id, "budget")
    agent.server.steps[:] = [agent.say("Done.")]
    if kind == "codex":
        engine.inbox.answer(item.id, "approve")
    else:  # raising the cap settles the question too
        engine.tasks.update(task.id, TaskInput.parse({"max_cost_usd": 5}))
    done = await reaches(engine, task, "completed")
    assert done.retry_count == 0 and len({run.conversation_id for run in engine.tasks.runs(task.id)}) == 1


async def test_the_days_cap_holds_the_queue_until_the_person_allows_more(engine, real_cli, configure):
    configure(daily_max_tokens=1000)
    agent = real_cli("codex")
    agent.register(engine)
    agent.script(agent.say("Done.") | {"repeat": True})
    first = scratch(engine)
    [item] = await until(engine.inbox.open_items)
    second = add_task(engine, project_id=None, agent_id=scripted_agent(engine).id)
    assert (item.task_id, second.waiting.reason) == (None, "budget")
    await until(lambda: engine.tasks.get(first.id).status != "running")
    engine.inbox.answer(item.id, "approve")
    await reaches(engine, second, "completed")


async def test_a_usage_limit_holds_every_agent_on_the_login_and_a_fallback_takes_over(engine, real_cli):
    agent, spare = real_cli("codex"), scripted_agent(engine)
    first, twin = agent.register(engine), agent.register(engine, name="Twin")
    stranger = real_cli("codex").register(engine, name="Other login")
    agent.script(agent.usage_limit(time.time() + 3600))
    task = scratch(
        engine, agent_id=first.id, fallback_agent_id=spare.id, description=script("print('spare')")
    )
    assert (await reaches(engine, task, "completed")).result == "spare"
    queued = [scratch(engine, agent_id=twin.id) for _ in range(8)]
    until_then = engine.agents.get(first.id).limited_until
    assert {(one.waiting.reason, one.waiting.until) for one in queued} == {("usage_limit", until_then)}
    assert engine.agents.get(stranger.id).limited_until is None
    assert min(slot.start for slot in engine.scheduler.forecast().tasks) == until_then


async def test_a_refused_login_gives_one_notice_and_fails_nothing(engine, real_cli):
    agent = real_cli("codex")
    agent.register(engine)
    agent.script(agent.login_failure())
    tasks = [scratch(engine) for _ in range(2)]
    await until(lambda: all(waiting(engine, task) == "no_agent" for task in tasks), 60)
    [notice] = engine.inbox.open_items()
    agent.server.steps[:] = [agent.say("Done.") | {"repeat": True}]
    engine.inbox.answer(notice.id, "retry")
    assert [(await reaches(engine, task, "completed")).retry_count for task in tasks] == [0, 0]


async def test_a_run_that_waits_frees_its_slot_and_an_unattended_approval_is_declined(
    engine, real_cli, configure
):
    configure(max_concurrent_agents=1)
    agent = real_cli("codex")
    agent.script(agent.run("touch denied", outside_sandbox=True), agent.say("I went on."))
    task = scratch(engine, agent_id=agent.register(engine).id)
    await until(engine.inbox.open_items)
    await reaches(engine, add_task(engine, project_id=None, agent_id=scripted_agent(engine).id), "completed")
    configure(decline_approvals_after_min=0.001)
    assert (await reaches(engine, task, "completed")).result == "I went on."
