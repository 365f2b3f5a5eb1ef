import asyncio
import json
from pathlib import Path

import psutil
import pytest

from agentcal_desktop.domain.errors import Conflict, Invalid
from agentcal_desktop.domain.states import MessageMode, SlotUse, Status
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.scheduling import scheduler
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.services.tasks import messages
from agentcal_desktop.store.tables import TaskRow
from tests.support.agents import add_task, scripted_agent
from tests.support.waiting import log_text, logs, reaches, until


@pytest.fixture(autouse=True)
def agent(engine, configure):
    configure(retry_backoff_seconds=0)
    return scripted_agent(engine)


def scratch(engine, code="", **fields):
    return add_task(engine, code, project_id=None, **fields)


def is_gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def outcomes(engine, task):
    return [run.outcome for run in engine.tasks.runs(task.id)]


async def test_every_waiting_task_says_why(engine, configure, monkeypatch):
    def reason(**fields):
        return add_task(engine, **{"project_id": None} | fields).waiting.reason

    held = scratch(engine, hold=True)
    assert held.waiting.reason == "held"
    assert reason(scheduled_at="2999-01-01T00:00") == "scheduled"
    assert reason(depends_on=[held.id]) == "dependency"
    assert reason(agent_type="claude") == "no_agent"
    assert add_task(engine).waiting.reason == "no_project"
    monkeypatch.setattr(scheduler, "free_memory_mb", lambda: 1500)
    assert reason() == "memory"
    configure(paused=True)
    assert reason() == "paused"


async def test_three_gigabytes_free_start_two_of_ten(engine, configure, monkeypatch):
    monkeypatch.setattr(scheduler, "free_memory_mb", lambda: 3072)
    tasks = [scratch(engine, "print('up'); time.sleep(60)") for _ in range(10)]
    await logs(engine, tasks[1], "up")
    assert [engine.tasks.spawn(task.id).status for task in tasks] == ["running"] * 2 + ["queued"] * 8


async def test_a_failed_parent_holds_its_dependent_until_it_is_retried(engine, tmp_path):
    parent = scratch(engine, f"assert os.path.exists('{tmp_path}/ok')", title="Parent")
    child = scratch(engine, depends_on=[parent.id])
    await reaches(engine, parent, "failed")
    assert outcomes(engine, parent) == ["failed"]
    await until(lambda: '"Parent" failed' in engine.tasks.get(child.id).waiting.detail)
    (tmp_path / "ok").touch()
    engine.tasks.retry(parent.id)
    await reaches(engine, child, "completed")


async def test_a_cycle_is_refused_with_its_path(engine):
    first = scratch(engine, title="A", hold=True)
    second = scratch(engine, title="B", depends_on=[first.id])
    with pytest.raises(Invalid, match=r'"A".* → "B".* → "A"'):
        engine.tasks.update(first.id, TaskInput.parse({"depends_on": [second.id]}))


async def test_spawning_twice_and_retrying_start_one_agent(engine):
    task = scratch(engine, "print('up'); time.sleep(60)")
    engine.tasks.spawn(task.id)
    engine.tasks.spawn(task.id)
    with pytest.raises(Conflict):
        engine.tasks.retry(task.id)
    await logs(engine, task, "up")
    await engine.tasks.kill(task.id)
    assert outcomes(engine, task) == ["killed"] and log_text(engine, task).count("up") == 1


async def test_a_timeout_is_retried_up_to_the_limit(engine):
    task = await reaches(
        engine, scratch(engine, "time.sleep(60)", timeout_seconds=1, max_retries=1), "failed"
    )
    assert outcomes(engine, task) == ["timed_out"] * 2 and task.retry_count == 1


async def test_a_run_whose_runner_died_is_lost_and_retried_with_its_agent_gone(engine):
    task = scratch(
        engine, "if not os.path.exists('pid'): write('pid', str(os.getpid())); print('up'); time.sleep(60)"
    )
    await logs(engine, task, "up")
    psutil.Process(engine.logs.folder(task.id, 1).read_state().pid).kill()
    task = await reaches(engine, task, "completed")
    assert outcomes(engine, task) == ["lost", "succeeded"]
    assert is_gone(int(Path(task.worktree_path, "pid").read_text()))


async def test_a_run_outlives_its_engine_and_is_adopted(engine, home, tmp_path):
    task = scratch(engine, f"print('up'); wait_for('{tmp_path}/go'); print('done')")
    await logs(engine, task, "up")
    await engine.stop()
    (tmp_path / "go").touch()
    await until(engine.logs.folder(task.id, 1).read_result)
    later = Engine(home)
    await later.start()
    assert (await reaches(later, task, "completed")).result == "up\ndone"
    assert outcomes(later, task) == ["succeeded"]
    await later.stop()


async def test_a_redirect_sent_as_the_agent_finishes_arrives_once(engine):
    for delay in (0, 0.02, 0.06):
        task = scratch(engine, "print('up'); open('seen', 'a').write(later)")
        await logs(engine, task, "up")
        await asyncio.sleep(delay)  # to vary the race
        if engine.tasks.get(task.id).status == "running":
            engine.tasks.redirect(task.id, "one\ntwo")
            task = await reaches(engine, task, "completed")
            assert [message.delivery for message in engine.tasks.messages(task.id)] == ["delivered"]
            assert Path(task.worktree_path, "seen").read_text().count("one\ntwo") == 1


async def test_a_message_that_never_arrived_is_shown_as_undelivered(engine):
    task = scratch(engine, "print('up'); time.sleep(60)")
    await logs(engine, task, "up")
    engine.tasks.redirect(task.id, "later", mode=MessageMode.AFTER_TURN)
    await engine.tasks.kill(task.id)
    assert engine.tasks.messages(task.id)[0].delivery == "undelivered"
    assert "not delivered: later" in log_text(engine, task)


async def test_a_message_can_wait_for_the_turn_to_end(engine, tmp_path):
    task = scratch(engine, f"print('up'); wait_for('{tmp_path}/go'); print(later.strip())")
    await logs(engine, task, "up")
    engine.tasks.redirect(task.id, "afterwards", mode=MessageMode.AFTER_TURN)
    (tmp_path / "go").touch()
    await reaches(engine, task, "completed")
    assert [run.result for run in engine.tasks.runs(task.id)] == ["up", "up\nafterwards"]


async def test_messages_can_be_collected(engine, monkeypatch):
    monkeypatch.setattr(messages, "COLLECTING", messages.COLLECTING / 4)
    task = scratch(engine, "print('up'); later.strip() or time.sleep(60)")
    await logs(engine, task, "up")
    for text in "ab":
        engine.tasks.redirect(task.id, text, mode=MessageMode.COLLECT)
    await reaches(engine, task, "completed")
    assert [(one.text, one.delivery) for one in engine.tasks.messages(task.id)] == [("a\n\nb", "delivered")]


async def test_only_a_kept_message_reaches_a_revision_which_keeps_the_earlier_result(engine):
    task = scratch(engine, "print('up', *later.split()); 'always' in later or time.sleep(60)")
    await logs(engine, task, "up")
    engine.tasks.redirect(task.id, "once")
    await logs(engine, task, "up once")
    engine.tasks.redirect(task.id, "always", mode=MessageMode.KEEP)
    await reaches(engine, task, "completed")
    engine.tasks.revise(task.id, "more")
    await reaches(engine, task, "completed")
    first, second = (run.result.split() for run in engine.tasks.runs(task.id))
    assert first == ["up", "once", "always"]
    assert second[:2] == ["up", "always"] and second[-1] == "more"
    assert engine.logs.prompts(task.id)[1].text.endswith("more")


async def test_archiving_keeps_the_outcome(engine):
    done = await reaches(engine, scratch(engine), "completed")
    assert done.unseen and engine.tasks.archive(done.id).outcome == "completed"
    await reaches(engine, scratch(engine, depends_on=[done.id]), "completed")
    assert engine.agents.all()[0].stats.success_count == 2
    assert engine.tasks.restore(done.id).status == "completed"


async def test_a_killed_task_is_no_failure_to_its_log_or_its_dependent(engine):
    task = scratch(engine, "print('Begun'); time.sleep(600)", title="Long")
    dependent = scratch(engine, depends_on=[task.id])
    await logs(engine, task, "Begun")
    await engine.tasks.kill(task.id)
    await until(lambda: '"Long" was stopped.' in engine.tasks.get(dependent.id).waiting.detail)
    lines = (engine.logs.folder(task.id, 1).path / "events.jsonl").read_text().splitlines()
    (last,) = [json.loads(line) for line in lines if "Stopped on request." in line]
    assert last.get("level", "info") == "info"


async def test_an_ended_task_that_still_wants_a_slot_does_not_wait(engine):
    with engine.store.write() as transaction:
        row = transaction.add_task(TaskRow(title="Ended", status=Status.COMPLETED, slot=SlotUse.WANTED))
    assert engine.tasks.get(row.id).waiting is None
