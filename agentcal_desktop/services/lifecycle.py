"""Drives each running task: follows its live run, or takes the next step of its phase. A restart just goes on."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from sqlmodel import col, select

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Event
from agentcal_desktop.domain.sandbox import Blocked
from agentcal_desktop.domain.states import (
    CHORES,
    Delivery,
    Outcome,
    Phase,
    Purpose,
    SlotUse,
    Status,
    TaskKind,
)
from agentcal_desktop.runner.processes import end_processes
from agentcal_desktop.services.background import PAUSE_AFTER_ERROR, Background, cause
from agentcal_desktop.services.clock import Clock
from agentcal_desktop.services.endings import Endings, repository_is_missing
from agentcal_desktop.services.faults import is_outside_fault, require_room
from agentcal_desktop.services.follower import Follower
from agentcal_desktop.services.logs import Logs
from agentcal_desktop.services.moves import KILLED, fail, hold
from agentcal_desktop.services.phases import Phases
from agentcal_desktop.services.sandbox.asking import ask
from agentcal_desktop.services.starts import Held
from agentcal_desktop.services.workspaces import Workspaces
from agentcal_desktop.services.worktrees import git_marker
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import RunRow, TaskRow

_LONGEST_WAIT_FOR_KILL = 30
_REST_IN_A_CROWD = 0.02
_CLOCK_TICK = 0.01  # by which the times of files may lag


class Lifecycle:
    def __init__(
        self,
        store: Store,
        logs: Logs,
        workspaces: Workspaces,
        phases: Phases,
        endings: Endings,
        follow: Callable[[RunRow], Follower],
        background: Background,
    ) -> None:
        self._store = store
        self._logs = logs
        self._workspaces = workspaces
        self._phases = phases
        self._endings = endings
        self._follow = follow
        self._background = background
        self._drivers: dict[str, asyncio.Task[None]] = {}
        self._stirred: set[str] = set()
        self._turn, self._in_line = asyncio.Lock(), 0
        self._followers: dict[str, Follower] = {}
        self._clearing: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Adopts what was running when the app last stopped."""
        self._store.listeners.append(self._hear)
        with self._store.read() as session:
            running = select(TaskRow.id).where(
                TaskRow.status == Status.RUNNING, TaskRow.kind != TaskKind.SWARM
            )
            adopted = list(session.exec(running))
        if adopted:
            self._clearing = self._background.spawn("Adopting runs", _end_git_commands(adopted))
        for task_id in adopted:
            self._take(task_id, adopted=True)
        Clock(self._store, self._background).start()

    def memory_of(self, task_id: str) -> int:
        follower = self._followers.get(task_id)
        return follower.state.memory_mb if follower and follower.state else 0

    async def stopped(self, task_ids: list[str]) -> None:
        if drivers := [self._drivers[task_id] for task_id in task_ids if task_id in self._drivers]:
            await asyncio.wait(drivers, timeout=_LONGEST_WAIT_FOR_KILL)

    def _hear(self, events: list[Event]) -> None:
        for event in events:
            if event.event.startswith("task:"):
                task = event.data["task"]
                if task.status is Status.RUNNING and task.kind is not TaskKind.SWARM:
                    self._take(task.id)
                if task.parent_id and task.kind in (TaskKind.REVIEW, TaskKind.STAGE):
                    self._take(task.parent_id)
            elif event.task_id and event.event in ("run:killing", "message:updated", "inbox:answered"):
                self._take(event.task_id)
                if follower := self._followers.get(event.task_id):
                    follower.nudge()
            elif event.event in ("agent:deleted", "project:updated"):  # the reviewers may be others now
                for task_id in self._awaiting_reviewers():
                    self._take(task_id)
        for event in events:  # last, as it may fail
            if event.event == "message:updated" and event.data["message"].delivery is Delivery.UNDELIVERED:
                message = event.data["message"]
                self._logs.note(message.task_id, f"This message was not delivered: {message.text}", "warn")

    def _awaiting_reviewers(self) -> list[str]:
        waiting = select(TaskRow.id).filter_by(status=Status.RUNNING, phase=Phase.REVIEW, needs_you=False)
        with self._store.read() as session:
            return list(session.exec(waiting))

    def _take(self, task_id: str, adopted: bool = False) -> None:
        self._stirred.add(task_id)
        if task_id not in self._drivers:
            self._drivers[task_id] = self._background.spawn("Running a task", self._drive(task_id, adopted))

    async def _drive(self, task_id: str, adopted: bool) -> None:
        try:
            if self._clearing and not self._clearing.done():
                await asyncio.wait([self._clearing])
            while task_id in self._stirred:
                await self._wait_for_turn()
                self._stirred.discard(task_id)
                try:
                    if await self._advance(task_id, adopted):
                        self._stirred.add(task_id)
                    adopted = False
                except Exception as error:  # a full disk, say: the task goes on when the cause has gone
                    self._background.report("Running a task", error)
                    self._stirred.add(task_id)
                    await asyncio.sleep(PAUSE_AFTER_ERROR)
        finally:
            del self._drivers[task_id]

    async def _wait_for_turn(self) -> None:
        """Twenty tasks that end together take their steps one by one, and the window catches up between."""
        self._in_line += 1
        try:
            async with self._turn:
                await asyncio.sleep(_REST_IN_A_CROWD if self._in_line > 2 else 0)
        finally:
            self._in_line -= 1

    async def _advance(self, task_id: str, adopted: bool) -> bool:
        """True if there may be more to do at once."""
        with self._store.read() as session:
            task = session.get(TaskRow, task_id)
            run = session.exec(
                select(RunRow).where(RunRow.task_id == task_id, col(RunRow.outcome).is_(None))
            ).first()
        if task is None or task.kind == TaskKind.SWARM:
            return False
        if task.status != Status.RUNNING:
            if task.kind in CHORES and task.completed_at:
                await self._workspaces.discard_chore(task)
            return False
        try:
            if run:
                await self._see_through(task, run, adopted)
            elif task.kill_requested:
                self._fail(task_id, KILLED)
            else:
                return await self._step(task)
        except Exception as error:
            if is_outside_fault(error) or (run and self._logs.folder(task_id, run.number).is_alive()):
                raise
            self._background.report("Running a task", error)
            await self._give_up(task_id, run, f"AgentCal could not go on with this task: {cause(error)}")
        return True

    async def _step(self, task: TaskRow) -> bool:
        try:
            return not await self._phases.step(task)
        except Held as reason:
            with self._store.write() as transaction:
                if not (row := transaction.task(task.id)).kill_requested:
                    hold(transaction, row, str(reason))
            return True
        except Blocked as blocked:
            with self._store.write() as transaction:
                ask(transaction, task.project_id or "", blocked, transaction.task(task.id))
            return True
        except Refusal as refusal:
            require_room(self._logs.root, str(refusal))
            with self._store.write() as transaction:
                if repository_is_missing(transaction.session, task):
                    transaction.task(task.id).slot = SlotUse.WANTED  # the scheduler says why, and looks again
                    return True
            if not await self._reconnect(task):
                self._fail(task.id, str(refusal))
            return True

    async def _reconnect(self, task: TaskRow) -> bool:
        """True if the worktree only pointed at where its repository used to be, and has been mended."""
        tree, worktrees = self._workspaces.tree(task), self._workspaces.worktrees
        if tree is None or not task.workspace_ready or tree.is_whole or not tree.path.is_dir():
            return False
        return await worktrees.reconnect(tree)

    async def _see_through(self, task: TaskRow, run: RunRow, adopted: bool) -> None:
        follower = self._followers[run.task_id] = self._follow(run)
        try:
            result = await follower.result(adopted)
        finally:
            del self._followers[run.task_id]
        if run.purpose == Purpose.SETUP:
            with suppress(Refusal):
                await self._workspaces.record_setup(task, run.started_at.timestamp() - _CLOCK_TICK)
        elif run.agent_id and (result.outcome is not Outcome.SUCCEEDED or task.kill_requested):
            await self._workspaces.publish(task)
        await self._wait_for_turn()
        with self._store.write() as transaction:
            self._endings.settle(transaction, transaction.session.get_one(RunRow, run.id), result)

    async def _give_up(self, task_id: str, run: RunRow | None, error: str) -> None:
        """Trying again would fail again, and the task could not even be killed."""
        if run is None:
            return self._fail(task_id, error)
        await asyncio.to_thread(end_processes, run.id)
        with self._store.write() as transaction:
            return self._endings.give_up(transaction, transaction.session.get_one(RunRow, run.id), error)

    def _fail(self, task_id: str, error: str) -> None:
        with self._store.write() as transaction:
            fail(transaction, transaction.task(task_id), error)


async def _end_git_commands(task_ids: list[str]) -> None:
    """Those that a crash left. One that is half through making a worktree would trip any task's git."""
    await asyncio.gather(*(asyncio.to_thread(end_processes, git_marker(task_id)) for task_id in task_ids))
