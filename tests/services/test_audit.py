import json
from datetime import timedelta

import pytest

from agentcal_desktop.domain.audit import Action, AuditQuery
from agentcal_desktop.domain.events import ClockSetBack
from agentcal_desktop.domain.records import Caller
from agentcal_desktop.domain.states import ItemKind
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.features.audit import events, service
from agentcal_desktop.services.inbox.service import open_item
from agentcal_desktop.services.tasks.transitions import fail
from agentcal_desktop.store.tables import InboxRow, TaskRow, utc_now
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.memory import ended_run
from tests.support.panel import ask_approval, edit_elsewhere, held_task
from tests.support.waiting import reaches

KEY = "dummy-key-that-must-not-leak"


def everything(engine, limit=1000, **query):
    found, cursor = [], ""
    while cursor is not None:
        page = engine.audit.search(AuditQuery(**query), cursor, limit)
        found, cursor = found + page.entries, page.next
    return found


def log_commands(engine, task, commands, **columns):
    """Each command is a time and a text."""
    run = ended_run(engine, task, started_at=commands[0][0], **columns)
    lines = [{"kind": "tool", "at": at.timestamp(), "text": text, "tool": "run"} for at, text in commands]
    others = [
        {"kind": "tool", "text": "a.py", "tool": "read"},
        {"kind": "output", "text": json.dumps(lines[0])},
    ]
    folder = engine.logs.folder(task.id, run.number)
    folder.append_events(lines + others)


async def test_who_started_approved_redirected_and_merged(engine, repo, configure):
    configure(min_free_memory_mb=0, agent_memory_mb=0)
    scripted_agent(engine)
    project = await add_project(engine, repo)
    task = add_task(engine, "write('a.txt')", "给订单加筛选", hold=True)
    edit_elsewhere(engine, task, priority="high")
    ask_approval(engine, task, "make deploy")
    engine.inbox.answer(engine.inbox.open_items()[0].id, "approve", "Just once", Caller("cli", trusted=True))
    engine.tasks.revise(task.id, "Größer, 100% please", Caller("mcp", trusted=True))
    engine.tasks.spawn(task.id, Caller("api", trusted=True))
    await reaches(engine, task, "completed")
    await engine.changes.merge(task.id)
    told = [(one.actor, one.action, one.detail) for one in reversed(everything(engine, task_id=task.id))]
    assert told == [
        ("window", "created", ""),
        ("window", "edited", "priority"),
        ("engine", "asked", "make deploy"),
        ("cli", "approved", "make deploy\nJust once"),
        ("mcp", "redirected", "Größer, 100% please"),
        ("api", "released", "hold"),
        ("engine", "started", "Script"),
        ("engine", "completed", ""),
        ("window", "merged", engine.tasks.get(task.id).branch),
    ]
    assert len(everything(engine, project_id=project.id)) == len(told)
    assert [one.action for one in everything(engine, q="订单 GRÖSSER 100%")] == ["redirected"]
    await engine.tasks.delete(task.id)
    assert [one.task_title for one in everything(engine, action=Action.APPROVED)] == ["给订单加筛选"]


@pytest.mark.parametrize(("limit", "seconds"), [(1000, 60), (1, 60), (3, 60), (1000, -1)])
async def test_pages_hold_each_entry_once_in_order(idle_engine, monkeypatch, limit, seconds):
    monkeypatch.setattr(service, "SECONDS_A_PAGE", seconds)
    monkeypatch.setattr(events, "STRETCH", 2)
    scripted_agent(idle_engine)
    start = utc_now() - timedelta(hours=1)
    for minutes, end in (([0, 4, 9], 9), ([1, 2, 2], 3), ([3, 5, 8], 9), ([6, 7], None)):
        commands = [(start + timedelta(minutes=minute), f"echo {minute}") for minute in minutes]
        ending = {"ended_at": start + timedelta(minutes=end)} if end else {"ended_at": None, "outcome": None}
        log_commands(idle_engine, held_task(idle_engine), commands, **ending)
    found = everything(idle_engine, limit)
    assert [one.detail for one in found[5:]] == [f"echo {n}" for n in (9, 8, 7, 6, 5, 4, 3, 2, 2, 1, 0)]
    assert [one.action for one in found[:5]] == ["created"] * 4 + ["changed"]
    assert [one.actor for one in everything(idle_engine, limit, q="ECHO 4")] == ["Script"]
    assert len(everything(idle_engine, limit, action=Action.COMMAND, since=start + timedelta(minutes=7))) == 3


async def test_a_kill_is_no_edit_and_a_clock_change_is_no_entry(engine, tmp_path):
    scripted_agent(engine)
    task = add_task(engine, f"wait_for({str(tmp_path / 'never')!r})", project_id=None)
    await reaches(engine, task, "running")
    await engine.tasks.kill(task.id)
    await reaches(engine, task, "failed")
    with engine.store.write() as transaction:
        transaction.emit(ClockSetBack(3600))
    found = everything(engine)
    assert [one.action for one in found if one.task_id] == ["stopped", "started", "created"]
    assert ClockSetBack.name not in [one.event for one in found]


async def test_the_export_holds_no_secret(api, engine):
    scripted_agent(engine, env={"A_KEY": KEY})
    log_commands(engine, held_task(engine, f"Use {KEY}"), [(utc_now(), f"echo {api.server.token}")])
    exported = await api("GET", "/audit.jsonl")
    assert [json.loads(line) for line in exported.splitlines()] == (await api("GET", "/audit"))["entries"]
    assert "echo ********" in exported
    assert KEY not in exported
    assert (await api("GET", f"/audit?q={KEY[:12]}"))["entries"] == []
    assert b"".join([chunk async for chunk in engine.audit.stream(AuditQuery())]).decode() == exported
    for wrong in ("cursor=zz", "cursor=5b5d", "action=danced", "limit=0"):
        await api("GET", f"/audit?{wrong}", expect=400)


async def test_the_engines_messages_keep_their_templates(idle_engine):
    with idle_engine.store.write() as transaction:
        task = transaction.add_task(TaskRow(title="Work", hold=True))
        open_item(transaction, InboxRow(kind=ItemKind.NOTICE, text=Text("{name} is offline.", name="Ada")))
    await idle_engine.tasks.kill(task.id)
    details = {entry.event: entry.detail for entry in idle_engine.audit.search(AuditQuery()).entries}
    assert details["inbox:created"].template == "{name} is offline."
    assert details["task:failed"].template == details["task:failed"] == "Stopped on request."


async def test_a_task_killed_in_the_queue_is_stopped_and_only_a_failure_is_failed(idle_engine):
    killed, broken = held_task(idle_engine), held_task(idle_engine)
    await idle_engine.tasks.kill(killed.id)
    with idle_engine.store.write() as transaction:
        fail(transaction, transaction.task(broken.id), "It broke.")
    assert [one.action for one in everything(idle_engine, task_id=killed.id)] == ["stopped", "created"]
    assert [one.task_id for one in everything(idle_engine, action=Action.FAILED)] == [broken.id]
