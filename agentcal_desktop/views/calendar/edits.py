"""The changes that the calendar makes to tasks. Each says what it did, and offers to undo it."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from PySide6.QtCore import QObject

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.words import duration_text, moment_text, short_title


class Edits(QObject):
    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._tasks = context.engine.tasks

    def create(self, start: datetime | None = None, agent_id: str | None = None, **prefill: Any) -> None:
        """Opens the form. A start that has passed is left out: such a task is due at once."""
        if start and start > datetime.now(UTC):
            prefill["scheduled_at"] = start
        if agent_id:
            prefill["agent_id"] = agent_id
        self._context.new_task(**prefill)

    def move(self, task: Task, start: datetime) -> None:
        self._move(task, start, {}, self.tr("Moved “{title}” to {time}"))

    def hand_over(self, task: Task, start: datetime, agent_id: str | None) -> None:
        agent_type = self._context.engine.agents.get(agent_id).type if agent_id else None
        text = (
            self.tr("Moved “{title}” to {agent}, {time}")
            if agent_id
            else self.tr("Moved “{title}” to {time}")
        )
        self._move(task, start, {"agent_id": agent_id, "agent_type": agent_type}, text)

    def resize(self, task: Task, minutes: int) -> None:
        text = self.tr("“{title}” is estimated at {duration}")
        self._change(task, {"estimated_duration_min": minutes}, text, duration=duration_text(minutes))

    def hold(self, task: Task) -> None:
        self._change(task, {"hold": True, "scheduled_at": None}, self.tr("Moved “{title}” to the backlog"))

    def spawn(self, task: Task) -> None:
        spawned = self._context.attempt(lambda: self._tasks.spawn(task.id))
        if spawned is None:
            return
        title = short_title(task.title)
        if spawned.status is not Status.QUEUED:
            self._context.toast(self.tr("“{title}” has started").format(title=title))
            return
        before = {"hold": task.hold, "scheduled_at": task.scheduled_at}
        self._context.toast(
            self.tr("“{title}” starts as soon as it can").format(title=title),
            undo=(lambda: self._put_back(task.id, before)) if any(before.values()) else None,
        )

    def retry(self, task: Task) -> None:
        self._do(task, self._tasks.retry, self.tr("“{title}” is queued again"))

    def archive(self, task: Task) -> None:
        self._do(task, self._tasks.archive, self.tr("Archived “{title}”"), self._tasks.restore)

    def restore(self, task: Task) -> None:
        self._do(task, self._tasks.restore, self.tr("Restored “{title}”"), self._tasks.archive)

    def _do(
        self, task: Task, act: Callable[[str], Task], text: str, undo: Callable[[str], Task] | None = None
    ) -> None:
        async def take_back() -> None:
            if undo:
                undo(task.id)

        if self._context.attempt(lambda: act(task.id)):
            self._context.toast(text.format(title=short_title(task.title)), take_back if undo else None)

    def _move(self, task: Task, start: datetime, fields: dict[str, Any], text: str) -> None:
        if start <= datetime.now(UTC):
            # A slip of the hand must not start an agent.
            self._context.toast(self.tr("That time has passed. To start at once, choose Spawn now."))
            return
        agent = self._context.feed.agent_name(fields.get("agent_id"))
        self._change(
            task, {"scheduled_at": start, "hold": False, **fields}, text, time=moment_text(start), agent=agent
        )

    def _change(self, task: Task, fields: dict[str, Any], text: str, **values: str) -> None:
        before = self._context.attempt(lambda: self._write(task.id, fields))
        if before is not None:
            self._context.toast(
                text.format(title=short_title(task.title), **values),
                undo=lambda: self._put_back(task.id, before),
            )

    async def _put_back(self, task_id: str, fields: dict[str, Any]) -> None:
        self._write(task_id, fields)

    def _write(self, task_id: str, fields: dict[str, Any]) -> dict[str, Any]:
        """Changes a task that is still queued, and gives the values that would change it back."""
        task = self._tasks.get(task_id)
        if task.status is not Status.QUEUED:
            text = (
                self.tr("“{title}” has already started. Open it and choose Kill to stop it.")
                if task.status is Status.RUNNING
                else self.tr("“{title}” is no longer queued, so it was left as it is.")
            )
            raise Conflict(text.format(title=short_title(task.title)))
        before = {name: getattr(task, name) for name in fields}
        if "estimated_duration_min" in fields and not task.estimate_is_set:
            before["estimated_duration_min"] = None
        self._tasks.update(task_id, TaskInput.parse(fields))
        return before
