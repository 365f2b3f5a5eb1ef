"""Tasks in states that only a real agent, or a later forge, would bring about."""

import json
import time

from agentcal_desktop.domain.records import ENGINE
from agentcal_desktop.services.inbox.service import open_item
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.store.tables import InboxRow, RunRow


def held_task(engine, title="A task", **fields):
    return engine.tasks.create(TaskInput.parse({"title": title, "hold": True} | fields))


def edit_elsewhere(engine, task, **fields):
    return engine.tasks.update(task.id, TaskInput.parse(fields))


def set_columns(engine, task, **columns):
    with engine.store.write(ENGINE) as transaction:
        transaction.task(task.id).sqlmodel_update(columns)


def add_run(engine, task, **columns):
    with engine.store.write(ENGINE) as transaction:
        transaction.session.add(RunRow(task_id=task.id, **columns))


def ask_approval(engine, task, text, options=("approve", "reject"), kind="approval"):
    with engine.store.write(ENGINE) as transaction:
        open_item(transaction, InboxRow(kind=kind, task_id=task.id, text=text, options=list(options)))


def append_log(engine, task, lines):
    """Each line is a kind, a text and, if wanted, a dict of further fields."""
    path = engine.logs.folder(task.id, 1).events_path
    path.parent.mkdir(parents=True, exist_ok=True)
    engine.logs.begin_following(task.id)
    with path.open("a", encoding="utf-8") as file:
        for kind, text, *more in lines:
            line = {"kind": kind, "at": time.time(), "text": text} | (more[0] if more else {})
            file.write(json.dumps(line, separators=(",", ":")) + "\n")
    engine.logs.announce_growth(task.id)
    engine.logs.end_following(task.id)
