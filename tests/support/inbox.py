"""Things that wait for the person."""

import json

from agentcal_desktop.domain.records import ENGINE
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.features.pipelines.specs import PipelineInput
from agentcal_desktop.services.inbox.service import open_item
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.services.tasks.service import add_task
from agentcal_desktop.store.tables import InboxRow
from tests.support.agents import script
from tests.support.qt import buttons, click
from tests.support.waiting import until


async def click_when_shown(root, name):
    click((await until(lambda: buttons(root, name)))[0])


def ask(engine, kind, text, options, *titles, **data):
    """Opens an item on a new held task for each title, or one without a task."""
    with engine.store.write(ENGINE) as transaction:
        for title in titles or [None]:
            task = title and add_task(transaction, TaskInput.parse({"title": title, "hold": True}))
            item = InboxRow(kind=kind, task_id=task and task.id, text=text, options=options, data=data)
            open_item(transaction, item)


def ended_task(engine, title, status="completed", **columns):
    task = engine.tasks.create(TaskInput.parse({"title": title, "hold": True}))
    with engine.store.write(ENGINE) as transaction:
        row = transaction.task(task.id)
        transaction.move(row, Status.RUNNING)
        transaction.move(row, Status(status))
        row.sqlmodel_update({"unseen": True, "hold": False, "completed_at": transaction.now} | columns)
    return engine.tasks.get(task.id)


def answers(engine):
    """Fills with (answer, comment) as items are answered."""
    given = []
    engine.subscribe(
        lambda events: given.extend(
            (event.data["item"].answer, event.data["item"].comment)
            for event in events
            if event.event == "inbox:answered"
        )
    )
    return given


def start_pipeline(engine, *stages, title="Build it", **more):
    """Each stage is its name, its agent's code and further fields."""
    specs = [{"name": name, "prompt": script(code)} | fields for name, code, fields in stages]
    return engine.pipelines.create(PipelineInput.parse({"title": title, "stages": specs} | more))


def start_planning(engine, tasks):
    return start_pipeline(
        engine,
        ("Plan", f"print({json.dumps({'tasks': tasks})!r})", {"plans": 8, "gate": "human"}),
        ("Merge", "", {"each_task": [{"name": "Do"}]}),
    )
