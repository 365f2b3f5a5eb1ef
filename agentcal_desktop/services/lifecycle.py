"""Takes each running task through its phases. Every step starts from what is stored, so a restart just goes on."""

import asyncio
from collections.abc import Awaitable, Callable

from sqlalchemy.exc import OperationalError
from sqlmodel import col, func, select

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Event
from agentcal_desktop.domain.states import Delivery, Phase, Purpose, Status
from agentcal_desktop.runner.processes import end_processes
from agentcal_desktop.services.agent_health import Health
from agentcal_desktop.services.background import PAUSE_AFTER_ERROR, Background, cause
from agentcal_desktop.services.endings import KILLED, complete, fail, pending_messages, settle
from agentcal_desktop.services.follower import Follower
from agentcal_desktop.services.launches import Launches
from agentcal_desktop.services.logs import Logs
from agentcal_desktop.services.settings import Settings
from agentcal_desktop.services.workspaces import Workspaces
from agentcal_desktop.services.worktrees import git_marker
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.snapshots import run_record
from agentcal_desktop.store.tables import RunRow, TaskRow
from agentcal_desktop.store.transaction import Transaction

_LONGEST_WAIT_FOR_KILL = 30


class Lifecycle:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        logs: Logs,
        workspaces: Workspaces,
        launches: Launches,
        health: Health,
        background: Background,
    ) -> None:
        self._store = store
        self._settings = settings
        self._logs = logs
        self._workspaces = workspaces
        self._launches = launches
        self._health = health
        self._background = background
        self._drivers: dict[str, asyncio.Task[None]] = {}
        self._followers: dict[str, Follower] = {}
        self._steps: dict[str, Callable[[TaskRow], Awaitable[None]]] = {
            Phase.SETUP: self._set_up,
            Phase.AGENT: self._start_agent,
            Phase.DELIVER: self._deliver,
        }

    def start(self) -> None:
        """Adopts what was running when the app last stopped."""
        self._store.listeners.append(self._hear)
        with self._store.read() as session:
            for task_id in session.exec(select(TaskRow.id).where(TaskRow.status == Status.RUNNING)):
                self._take(task_id, adopted=True)

    def memory_of(self, task_id: str) -> int:
        follower = self._followers.get(task_id)
        return follower.state.memory_mb if follower and follower.state else 0

    async def stopped(self, task_id: str) -> None:
        if driver := self._drivers.get(task_id):
            await asyncio.wait([driver], timeout=_LONGEST_WAIT_FOR_KILL)

    def _hear(self, events: list[Event]) -> None:
        for event in events:
            if event.event == "task:updated" and event.data["task"].status is Status.RUNNING:
                self._take(event.data["task"].id)
            elif follower := self._followers.get(event.task_id or ""):
                follower.nudge()
            if (
                event.event == "message:updated"
                and (message := event.data["message"]).delivery is Delivery.UNDELIVERED
            ):
                self._logs.note(message.task_id, f"This message was not delivered: {message.text}", "warn")

    def _take(self, task_id: str, adopted: bool = False) -> None:
        if task_id not in self._drivers:
            self._drivers[task_id] = self._background.spawn("Running a task", self._drive(task_id, adopted))

    async def _drive(self, task_id: str, adopted: bool) -> None:
        try:
            if adopted:
                await asyncio.to_thread(end_processes, git_marker(task_id))
            while True:
                try:
                    if not await self._advance(task_id):
                        return
                except Exception as error:  # a full disk, say: the task goes on when the cause has gone
                    self._background.report("Running a task", error)
                    await asyncio.sleep(PAUSE_AFTER_ERROR)
        finally:
            del self._drivers[task_id]

    async def _advance(self, task_id: str) -> bool:
        with self._store.read() as session:
            task = session.get(TaskRow, task_id)
            run = session.exec(
                select(RunRow).where(RunRow.task_id == task_id, col(RunRow.outcome).is_(None))
            ).first()
        if task is None or task.status != Status.RUNNING:
            return False
        if run:
            await self._see_through(run)
        elif task.kill_requested:
            self._fail(task_id, KILLED)
        else:
            try:
                await self._steps[task.phase or Phase.SETUP](task)
            except Refusal as refusal:
                self._fail(task_id, str(refusal))
            except OperationalError:
                raise
            except Exception as error:
                self._background.report("Running a task", error)
                self._fail(task_id, f"AgentCal could not go on with this task: {cause(error)}")
        return True

    async def _see_through(self, run: RunRow) -> None:
        follower = self._followers[run.task_id] = Follower(self._store, self._logs, self._launches, run)
        try:
            result = await follower.result()
        finally:
            del self._followers[run.task_id]
        with self._store.write() as transaction:
            settle(
                transaction,
                transaction.session.get_one(RunRow, run.id),
                result,
                self._settings.config,
                self._health,
            )

    async def _set_up(self, task: TaskRow) -> None:
        if not self._workspaces.exists(task):
            return await self._workspaces.prepare(task)
        tree = self._workspaces.tree(task)
        with self._store.write() as transaction:
            if tree and tree.project.setup_command:
                return self._open_run(transaction, task.id, Purpose.SETUP)
            transaction.task(task.id).phase = Phase.AGENT
            return self._open_run(transaction, task.id, Purpose.AGENT)

    async def _start_agent(self, task: TaskRow) -> None:
        if not self._workspaces.exists(task):
            return await self._workspaces.prepare(task)
        if tree := self._workspaces.tree(task):
            (tree.git_folder / "index.lock").unlink(missing_ok=True)  # left by an agent that was killed
        with self._store.write() as transaction:
            return self._open_run(transaction, task.id, Purpose.AGENT)

    async def _deliver(self, task: TaskRow) -> None:
        committed = await self._workspaces.commit(task)
        with self._store.write() as transaction:
            row = transaction.task(task.id).sqlmodel_update(committed)
            if row.kill_requested:
                fail(transaction, row, KILLED)
            elif pending_messages(transaction, row):  # sent as the agent finished
                row.phase = Phase.AGENT
                self._open_run(transaction, row.id, Purpose.FOLLOW_UP)
            else:
                complete(transaction, row)

    def _open_run(self, transaction: Transaction, task_id: str, purpose: Purpose) -> None:
        """The row is committed before anything is launched."""
        task = transaction.task(task_id)
        last = transaction.session.exec(
            select(func.max(RunRow.number)).where(RunRow.task_id == task_id)
        ).one()
        agent_id = None if purpose is Purpose.SETUP else task.agent_id
        run = RunRow(task_id=task_id, number=(last or 0) + 1, purpose=purpose, agent_id=agent_id)
        transaction.session.add(run)
        task.log_path = str(self._logs.folder(task_id, run.number).events_path)
        transaction.emit("run:updated", task_id, run=run_record(run))

    def _fail(self, task_id: str, error: str) -> None:
        with self._store.write() as transaction:
            fail(transaction, transaction.task(task_id), error)
