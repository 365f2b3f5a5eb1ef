"""Doing one thing to many tasks: with progress, a way to stop, and one Undo for all of them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.errors import Conflict, NotFound, Refusal
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Priority, Status
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.dialogs import confirm
from agentcal_desktop.views.words import priority_name, short_title

Undo = Callable[[], object]
_BATCH = 500
_MANY = 10  # starting more agents than this is worth a question


@dataclass(frozen=True, slots=True)
class Verb:
    name: str
    icon: str
    applies: Callable[[Task], bool]
    act: Callable[[Task], Awaitable[Undo | None]]
    done: str  # with {tasks}
    question: tuple[str, str] | None = None  # a title with {tasks}, and what will follow
    unasked: int = 0  # how many it may be done to without the question
    danger: bool = False


def _among(*statuses: Status) -> Callable[[Task], bool]:
    return lambda task: task.status in statuses


class Bulk(QObject):
    progressed = Signal(int, int)  # done, of how many; (0, 0) when at rest

    def __init__(self, context: Context, page: QWidget) -> None:
        super().__init__(page)
        self._context, self._page, self._tasks = context, page, context.engine.tasks
        self._turn = asyncio.Lock()
        self._stopping = False
        costly = self.tr("Agents will start on them as slots come free, and use your plan or credit.")
        self.spawn = Verb(
            self.tr("Spawn"),
            "play",
            _among(Status.QUEUED),
            self._spawn,
            self.tr("Spawned {tasks}"),
            (self.tr("Spawn {tasks}?"), costly),
            _MANY,
        )
        self.hold = Verb(
            self.tr("Hold"),
            "pause",
            lambda task: task.status is Status.QUEUED and not task.hold,
            partial(self._edit, {"hold": True}),
            self.tr("Put {tasks} on hold"),
        )
        self.kill = Verb(
            self.tr("Kill"),
            "circle-stop",
            _among(Status.QUEUED, Status.RUNNING),
            self._kill,
            self.tr("Stopping {tasks}"),
            (self.tr("Kill {tasks}?"), self.tr("A killed task counts as failed. Its work so far is kept.")),
            danger=True,
        )
        self.retry = Verb(
            self.tr("Retry"),
            "rotate-ccw",
            _among(Status.FAILED, Status.COMPLETED),
            self._retry,
            self.tr("Queued {tasks} again"),
            (self.tr("Retry {tasks}?"), costly),
            _MANY,
        )
        self.archive = Verb(
            self.tr("Archive"),
            "archive",
            lambda task: task.status not in (Status.RUNNING, Status.ARCHIVED),
            partial(self._turn_over, self._tasks.archive, self._tasks.restore),
            self.tr("Archived {tasks}"),
        )
        self.restore = Verb(
            self.tr("Restore"),
            "archive-restore",
            _among(Status.ARCHIVED),
            partial(self._turn_over, self._tasks.restore, self._tasks.archive),
            self.tr("Restored {tasks}"),
        )
        self.delete = Verb(
            self.tr("Delete"),
            "trash-2",
            lambda task: task.status is not Status.RUNNING,
            lambda task: self._tasks.delete(task.id),
            self.tr("Deleted {tasks}"),
            (
                self.tr("Delete {tasks}?"),
                self.tr(
                    "Logs and history go too, and this cannot be undone. Work that is not merged is kept."
                ),
            ),
            danger=True,
        )
        self.verbs = (self.spawn, self.hold, self.kill, self.retry, self.archive, self.restore, self.delete)
        self.priorities = [self._prioritise(priority) for priority in reversed(Priority)]

    def do(self, verb: Verb, ids: list[str]) -> None:
        self._context.launch(self._ask(verb, ids))

    def stop(self) -> None:
        self._stopping = True

    def _prioritise(self, priority: Priority) -> Verb:
        return Verb(
            priority_name(priority),
            "flag",
            lambda task: task.priority is not priority,
            partial(self._edit, {"priority": priority}),
            self.tr("Changed the priority of {tasks}"),
        )

    def _fitting(self, verb: Verb, ids: list[str]) -> dict[str, str]:
        """The titles, by id, of the tasks that the verb applies to."""
        batches = (self._tasks.many(ids[start : start + _BATCH]) for start in range(0, len(ids), _BATCH))
        return {task.id: task.title for batch in batches for task in batch if verb.applies(task)}

    def _name(self, titles: list[str]) -> str:
        if len(titles) == 1:
            return self.tr("“{title}”").format(title=short_title(titles[0]))
        return self.tr("{count} tasks").format(count=len(titles))

    async def _ask(self, verb: Verb, ids: list[str]) -> None:
        titles = await asyncio.to_thread(self._fitting, verb, ids)
        if not isValid(self):
            return
        if not titles:
            self._context.toast(self.tr("That would change none of the selected tasks."))
        elif verb.question and len(titles) > verb.unasked:
            confirm(
                self._page,
                verb.question[0].format(tasks=self._name(list(titles.values()))),
                verb.question[1],
                verb.name,
                lambda: self._context.launch(self._apply(verb, list(titles))),
                danger=verb.danger,
            )
        else:
            await self._apply(verb, list(titles))

    async def _apply(self, verb: Verb, ids: list[str]) -> None:
        titles: list[str] = []
        undos: list[Undo] = []

        async def act(task_id: str) -> None:
            if verb.applies(task := self._tasks.get(task_id)):  # it may have moved on meanwhile
                if undo := await verb.act(task):
                    undos.append(undo)
                titles.append(task.title)

        async def take_back(undo: Undo) -> None:
            undo()

        async def undo_all() -> None:
            await self._work([partial(take_back, undo) for undo in undos])

        await self._work([partial(act, task_id) for task_id in ids])
        if titles and isValid(self):
            self._context.toast(verb.done.format(tasks=self._name(titles)), undo_all if undos else None)

    async def _work(self, steps: list[Callable[[], Awaitable[None]]]) -> None:
        refusals: list[str] = []
        async with self._turn:
            self._stopping = False
            try:
                for done, step in enumerate(steps):
                    if self._stopping or not isValid(self):
                        break
                    self.progressed.emit(done, len(steps))
                    try:
                        await step()
                    except NotFound:
                        pass  # deleted meanwhile
                    except Refusal as refusal:
                        refusals.append(translated(str(refusal)))
                    await asyncio.sleep(0)
            finally:
                if isValid(self):
                    self.progressed.emit(0, 0)
        if len(refusals) == 1:
            raise Conflict(refusals[0])
        if refusals:
            text = self.tr("{count} tasks were left as they are. The first: {reason}")
            raise Conflict(text.format(count=len(refusals), reason=refusals[0]))

    async def _edit(self, fields: dict[str, Any], task: Task) -> Undo:
        self._tasks.update(task.id, TaskInput.parse(fields))
        return self._way_back(task, *fields)

    def _way_back(self, task: Task, *names: str) -> Undo:
        return partial(self._tasks.update, task.id, TaskInput.parse({n: getattr(task, n) for n in names}))

    async def _spawn(self, task: Task) -> Undo | None:
        still_waits = self._tasks.spawn(task.id).status is Status.QUEUED
        return (
            self._way_back(task, "hold", "scheduled_at")
            if still_waits and (task.hold or task.scheduled_at)
            else None
        )

    async def _kill(self, task: Task) -> None:
        self._context.launch(self._tasks.kill(task.id))  # not awaited, so that all stop together

    async def _retry(self, task: Task) -> None:
        self._tasks.retry(task.id)

    async def _turn_over(self, act: Callable[[str], Task], back: Callable[[str], Task], task: Task) -> Undo:
        act(task.id)
        return partial(back, task.id)
