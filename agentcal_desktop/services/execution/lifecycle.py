"""Wakes each running task when something concerns it, and has its executor take one step after another."""

import asyncio

from sqlmodel import select

from agentcal_desktop.domain.events import (
    AgentDeleted,
    InboxAnswered,
    LiveEvent,
    MessageUpdated,
    ProjectUpdated,
    RunKilling,
    TaskEvent,
)
from agentcal_desktop.domain.states import MessageStatus, Phase, Status, TaskKind
from agentcal_desktop.services.execution.turns import Turns
from agentcal_desktop.services.logs.service import Logs
from agentcal_desktop.services.machines.interface import Machine
from agentcal_desktop.services.support.background import PAUSE_AFTER_ERROR, Background
from agentcal_desktop.services.tasks.extensions import Executor, GetExtensions, RequestFailed
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import TaskRow

_LONGEST_WAIT_FOR_KILL = 30
_FAILURE_KEPT_SECONDS = 2  # the caller that made the request may not be waiting yet


class Lifecycle:
    def __init__(
        self,
        store: Store,
        logs: Logs,
        machine: Machine,
        executor: Executor,
        extensions: GetExtensions,
        turns: Turns,
        background: Background,
    ) -> None:
        """`executor` runs the kinds of task that have no executor of their own."""
        self._store = store
        self._logs = logs
        self._machine = machine
        self._executor = executor
        self._extensions = extensions
        self._background = background
        self._drivers: dict[str, asyncio.Task[None]] = {}
        self._needs_step: set[str] = set()
        self._failures: dict[str, RequestFailed] = {}
        self._turns = turns
        self._git_cleanup: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Adopts the tasks that were running when the app last stopped.

        External tasks are left to their feature.
        """
        self._store.subscribe(self._hear)
        with self._store.read() as session:
            running = session.exec(select(TaskRow.id, TaskRow.kind).where(TaskRow.status == Status.RUNNING))
            adopted = [task_id for task_id, kind in running if not TaskKind(kind).is_external]
        if adopted:
            self._git_cleanup = self._background.spawn(
                "Adopting runs", self._machine.end_git_commands(adopted)
            )
        for task_id in adopted:
            self.wake(task_id, adopted=True)

    def wake(self, task_id: str, adopted: bool = False) -> None:
        self._needs_step.add(task_id)
        if task_id not in self._drivers:
            self._drivers[task_id] = self._background.spawn("Running a task", self._drive(task_id, adopted))

    async def stopped(self, task_ids: list[str]) -> None:
        if drivers := [self._drivers[task_id] for task_id in task_ids if task_id in self._drivers]:
            await asyncio.wait(drivers, timeout=_LONGEST_WAIT_FOR_KILL)

    async def answered(self, task_id: str) -> None:
        """Returns once the task's executor has nothing left to do, and raises a request that failed."""
        if driver := self._drivers.get(task_id):
            await asyncio.wait([driver])
        if failure := self._failures.pop(task_id, None):
            raise failure

    def _hear(self, events: list[LiveEvent]) -> None:
        for event in events:
            match event.payload:
                case TaskEvent(task):
                    # Once an external task is spawned, only a kill, a message or an answer needs a step.
                    if task.status is Status.RUNNING and (
                        not task.kind.is_external or task.phase is Phase.SETUP
                    ):
                        self.wake(task.id)
                    if task.parent_id and task.kind.is_part:
                        self.wake(task.parent_id)
                case RunKilling() | MessageUpdated() | InboxAnswered() if event.task_id:
                    self.wake(event.task_id)
                case AgentDeleted() | ProjectUpdated():  # the reviewers may have changed
                    for task_id in self._awaiting_reviewers():
                        self.wake(task_id)
        for event in events:  # last, as writing to a log may fail
            match event.payload:
                case MessageUpdated(message) if message.delivery is MessageStatus.UNDELIVERED:
                    self._logs.note(
                        message.task_id, f"This message was not delivered: {message.text}", "warn"
                    )

    def _awaiting_reviewers(self) -> list[str]:
        waiting = select(TaskRow.id).filter_by(status=Status.RUNNING, phase=Phase.REVIEW, needs_you=False)
        with self._store.read() as session:
            return list(session.exec(waiting))

    async def _drive(self, task_id: str, adopted: bool) -> None:
        self._failures.pop(task_id, None)
        try:
            if self._git_cleanup and not self._git_cleanup.done():
                await asyncio.wait([self._git_cleanup])
            while task_id in self._needs_step:
                await self._turns.wait()
                self._needs_step.discard(task_id)
                try:
                    if await self._step(task_id, adopted):
                        self._needs_step.add(task_id)
                    adopted = False
                except RequestFailed as failure:
                    self._failures[task_id] = failure
                    self._needs_step.add(task_id)
                except Exception as error:  # such as a full disk: the task goes on when the cause has gone
                    self._background.report("Running a task", error)
                    self._needs_step.add(task_id)
                    await asyncio.sleep(PAUSE_AFTER_ERROR)
        finally:
            del self._drivers[task_id]
        if kept := self._failures.get(task_id):
            asyncio.get_running_loop().call_later(_FAILURE_KEPT_SECONDS, self._forget, task_id, kept)

    async def _step(self, task_id: str, adopted: bool) -> bool:
        with self._store.read() as session:
            task = session.get(TaskRow, task_id)
        if task is None:
            return False
        return await (self._extensions().handler(task.kind).executor or self._executor).step(task, adopted)

    def _forget(self, task_id: str, failure: RequestFailed) -> None:
        if self._failures.get(task_id) is failure:
            del self._failures[task_id]
