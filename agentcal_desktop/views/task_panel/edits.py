"""Writing one property of a task."""

from typing import Any

from agentcal_desktop.domain.records import Task
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.views.context import Context


def write(context: Context, task_id: str, **fields: Any) -> Task:
    return context.engine.tasks.update(task_id, TaskInput.parse(fields))


def change(context: Context, task_id: str, **fields: Any) -> Task | None:
    """A refusal is shown, and gives None."""
    return context.attempt(lambda: write(context, task_id, **fields))
