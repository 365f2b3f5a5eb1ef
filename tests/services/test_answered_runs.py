"""An answered run takes a slot again before its agent hears the answer."""

from datetime import timedelta

import pytest

from agentcal_desktop.services.engine import Engine
from agentcal_desktop.store.tables import InboxRow
from tests.support.agents import add_task, scripted_agent
from tests.support.asking import add_steps, approval, asking_agent
from tests.support.waiting import log_text, logs, reaches, until

WAITS = "It has its answer, and goes on in the next free slot."


@pytest.fixture
def asker(engine):
    return asking_agent(engine, slots=9)


def orders(engine, task):
    return [command["kind"] for command in engine.logs.folder(task.id, 1).read_commands(0)[0]]


async def asks(engine, task):
    return (await until(lambda: engine.inbox.open_items(task.id)))[0]


async def behind_another(engine, configure, asker, tmp_path, *steps):
    """Gives a run's request, under a cap of one that a second task holds until the file `go` exists."""
    configure(max_concurrent_agents=1)
    task = add_steps(engine, *steps, agent_id=asker.id, project_id=None)
    item = await asks(engine, task)
    other = add_task(
        engine,
        f"print('holding'); wait_for('{tmp_path}/go')",
        agent_id=scripted_agent(engine).id,
        project_id=None,
    )
    await logs(engine, other, "holding")
    return task, item


async def test_seven_answered_runs_work_three_at_a_time_ahead_of_the_queue(engine, configure, asker):
    configure(max_concurrent_agents=3)
    tasks = [add_steps(engine, approval(), {"hang": True}, project_id=None) for _ in range(7)]
    items = [await asks(engine, task) for task in tasks]
    for number, item in enumerate(items):
        engine.inbox.answer(item.id, "reject" if number % 2 else "approve")
    urgent = add_steps(engine, {"say": "Done."}, project_id=None, priority="urgent")
    working, waiting = (
        tasks[:3],
        sorted(tasks[3:], key=lambda one: (engine.tasks.get(one.id).started_at, one.id)),
    )
    while waiting:
        for task in working:
            await logs(engine, task, "A long call")
        assert engine.system.status().tasks.slots_in_use == 3
        assert [engine.tasks.get(task.id).waiting.detail for task in waiting] == [WAITS] * len(waiting)
        assert not any(orders(engine, task) for task in waiting)
        assert engine.tasks.get(urgent.id).status == "queued"
        foretold = [slot.id for slot in engine.scheduler.forecast().tasks]
        assert foretold[3:] == [task.id for task in (*waiting, urgent)]
        await engine.tasks.kill(working.pop(0).id)
        working.append(waiting.pop(0))
    await engine.tasks.kill(working[0].id)
    await reaches(engine, urgent, "completed")


async def test_the_answer_and_a_redirect_are_held_back_across_a_restart(
    engine, configure, asker, home, tmp_path
):
    task, item = await behind_another(engine, configure, asker, tmp_path, approval(), {"say": "Deployed."})
    engine.inbox.answer(item.id, "approve")
    engine.tasks.redirect(task.id, "Be quick.")
    await engine.stop()
    again = Engine(home)
    try:
        await again.start()
        # The follower sends its orders before it reads, so a line that took effect shows that it has looked.
        proposal = {"kind": "proposal", "text": "", "id": "p", "what": "task", "fields": {"title": "More"}}
        again.logs.folder(task.id, 1).append_events([proposal])
        await until(again.inbox.open_items)
        assert (again.tasks.get(task.id).waiting.detail, orders(again, task)) == (WAITS, [])
        (tmp_path / "go").touch()
        await reaches(again, task, "completed")
        assert orders(again, task) == ["answer", "steer"] and "Approved." in log_text(again, task)
    finally:
        await again.stop()


async def test_an_approval_that_nobody_gave_waits_for_a_slot_too(engine, configure, asker, tmp_path):
    task, item = await behind_another(engine, configure, asker, tmp_path, approval())
    with engine.store.write() as transaction:
        transaction.session.get_one(InboxRow, item.id).created_at -= timedelta(hours=1)
    configure(decline_approvals_after_min=1)
    assert (await until(lambda: engine.tasks.get(task.id).waiting)).detail == WAITS
    (tmp_path / "go").touch()
    await reaches(engine, task, "completed")
    assert "Rejected. Nobody was there" in log_text(engine, task)


async def test_a_run_that_waits_for_its_slot_can_be_killed(engine, configure, asker, tmp_path):
    task, item = await behind_another(engine, configure, asker, tmp_path, approval())
    engine.inbox.answer(item.id, "approve")
    killed = await engine.tasks.kill(task.id)
    assert (killed.status, killed.waiting, orders(engine, task)) == ("failed", None, ["stop"])


async def test_an_agent_that_finishes_without_its_answer_queues_for_its_next_phase(
    engine, configure, asker, tmp_path
):
    task, item = await behind_another(engine, configure, asker, tmp_path, approval())
    engine.inbox.answer(item.id, "approve")
    with engine.store.read() as session:
        request_id = session.get_one(InboxRow, item.id).request_id
    engine.logs.folder(task.id, 1).send(
        {"kind": "answer", "id": request_id, "answer": "reject", "comment": None}
    )
    await until(lambda: engine.tasks.get(task.id).phase == "check")
    now = engine.tasks.get(task.id)
    assert (now.slot, now.waiting.detail) == ("wanted", "The limit of 1 running at once is reached.")
    (tmp_path / "go").touch()
    await reaches(engine, task, "completed")


async def test_answers_to_requests_that_were_open_together_are_given_together(engine, asker):
    task = add_steps(engine, approval(), {"hang": True}, project_id=None)
    first = await asks(engine, task)
    engine.logs.folder(task.id, 1).append_events([{"kind": "request", "text": "Which port?", "id": "q"}])
    (second,) = await until(lambda: engine.inbox.open_items(task.id)[1:])
    engine.inbox.answer(first.id, "approve")
    engine.logs.folder(task.id, 1).append_events([{"kind": "request", "text": "Which host?", "id": "r"}])
    (third,) = await until(lambda: engine.inbox.open_items(task.id)[1:])
    assert orders(engine, task) == []
    engine.inbox.answer(second.id, "80")
    engine.inbox.answer(third.id, "here")
    await logs(engine, task, "A long call")
    assert orders(engine, task) == ["answer"] * 3
