"""AgentCal's own executor: follows a task's live run, or takes the next step of the task's phase."""

from collections.abc import Callable
from contextlib import suppress

from sqlmodel import col, select

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.phases import IllegalTransition
from agentcal_desktop.domain.sandbox import Blocked
from agentcal_desktop.domain.states import Outcome, Phase, Purpose, SlotUse, Status
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.execution.checkpoints import Checkpoints
from agentcal_desktop.services.execution.follower import Follower
from agentcal_desktop.services.execution.phases import Phases
from agentcal_desktop.services.execution.run_outcomes import RunOutcomes, repository_is_missing
from agentcal_desktop.services.execution.starts import Held
from agentcal_desktop.services.execution.turns import Turns
from agentcal_desktop.services.execution.workspaces import Workspaces
from agentcal_desktop.services.logs.service import Logs
from agentcal_desktop.services.sandbox.asking import ask
from agentcal_desktop.services.support.background import Background, cause
from agentcal_desktop.services.support.faults import is_outside_fault, require_room
from agentcal_desktop.services.tasks.transitions import end_as_stopped, fail, hold
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import RunRow, TaskRow

_CLOCK_TICK = 0.01  # seconds by which file times may lag behind the clock


class PhaseExecutor:
    def __init__(
        self,
        store: Store,
        logs: Logs,
        workspaces: Workspaces,
        checkpoints: Checkpoints,
        phases: Phases,
        outcomes: RunOutcomes,
        follow: Callable[[RunRow], Follower],
        turns: Turns,
        background: Background,
    ) -> None:
        self._store = store
        self._logs = logs
        self._workspaces = workspaces
        self._checkpoints = checkpoints
        self._phases = phases
        self._outcomes = outcomes
        self._follow = follow
        self._turns = turns
        self._background = background
        self._followers: dict[str, Follower] = {}

    def memory_of(self, task_id: str) -> int:
        follower = self._followers.get(task_id)
        return follower.state.memory_mb if follower and follower.state else 0

    async def step(self, task: TaskRow, adopted: bool) -> bool:
        if task.status != Status.RUNNING:
            if task.kind.is_read_only and task.completed_at:
                await self._workspaces.remove_read_only_folder(task)
            return False
        live = select(RunRow).where(RunRow.task_id == task.id, col(RunRow.outcome).is_(None))
        with self._store.read() as session:
            run = session.exec(live).first()
        try:
            if run:
                await self._follow_and_settle(task, run, adopted)
            elif task.kill_requested:
                if task.phase == Phase.CHECK:  # the last turn's work may not be committed yet
                    await self._checkpoints.take(task)
                with self._store.write() as transaction:
                    end_as_stopped(transaction, transaction.task(task.id))
            else:
                return await self._step_phase(task)
        except Exception as error:
            if is_outside_fault(error) or (run and self._follow(run).handle.is_alive()):
                raise
            self._background.report("Running a task", error)
            await self._give_up(
                task.id, run, Text("AgentCal could not go on with this task: {cause}", cause=cause(error))
            )
        return True

    async def _step_phase(self, task: TaskRow) -> bool:
        try:
            return not await self._phases.step(task)
        except IllegalTransition:
            with self._store.read() as session:
                now = session.get(TaskRow, task.id)
            if now and (now.status, now.phase) == (task.status, task.phase):
                raise
        except Held as reason:
            with self._store.write() as transaction:
                if not (row := transaction.task(task.id)).kill_requested:
                    hold(transaction, row, str(reason))
        except Blocked as blocked:
            with self._store.write() as transaction:
                ask(transaction, task.project_id or "", blocked, transaction.task(task.id))
        except Refusal as refusal:
            require_room(self._logs.root, str(refusal))
            with self._store.write() as transaction:
                if repository_is_missing(transaction.session, task):
                    transaction.task(task.id).slot = SlotUse.WANTED  # the scheduler explains and rechecks
                    return True
            if not await self._reconnect(task):
                self._fail(task.id, str(refusal))
        return True

    async def _reconnect(self, task: TaskRow) -> bool:
        """Repairs a worktree that points at where its repository used to be. Gives true if that mended it."""
        tree = self._workspaces.tree(task)
        if tree is None or not task.workspace_ready or tree.is_whole or not tree.path.is_dir():
            return False
        return await self._workspaces.folders.reconnect(tree)

    async def _follow_and_settle(self, task: TaskRow, run: RunRow, adopted: bool) -> None:
        follower = self._followers[run.task_id] = self._follow(run)
        try:
            result = await follower.result(adopted)
        finally:
            del self._followers[run.task_id]
        with self._store.read() as session:
            task = session.get_one(TaskRow, task.id)
        if run.purpose == Purpose.SETUP and (tree := self._workspaces.tree(task)):
            with suppress(Refusal):
                await self._workspaces.folders.record_setup(tree, run.started_at.timestamp() - _CLOCK_TICK)
        elif run.agent_id and (result.outcome is not Outcome.SUCCEEDED or task.kill_requested):
            await self._workspaces.publish(task)
            await self._checkpoints.take(task)
        await self._turns.wait()
        with self._store.write() as transaction:
            self._outcomes.settle(transaction, transaction.session.get_one(RunRow, run.id), result)

    async def _give_up(self, task_id: str, run: RunRow | None, error: str) -> None:
        """Kills the run and fails the task.

        Trying again would fail again, and the task could not even be killed.
        """
        if run is None:
            return self._fail(task_id, error)
        await self._follow(run).handle.kill()
        with self._store.write() as transaction:
            return self._outcomes.give_up(transaction, transaction.session.get_one(RunRow, run.id), error)

    def _fail(self, task_id: str, error: str) -> None:
        with self._store.write() as transaction:
            fail(transaction, transaction.task(task_id), error)
