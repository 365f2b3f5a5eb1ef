"""Projects whose tasks are run by their own shell scripts."""

import asyncio
import tempfile
import time
from pathlib import Path
from typing import Literal

from sqlalchemy import ColumnElement
from sqlmodel import col, select

from agentcal_desktop.domain.errors import Conflict, NotFound, Refusal
from agentcal_desktop.domain.events import LiveEvent, ProjectEvent, TaskDeleted, TaskEvent
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.records import PERSON, Caller
from agentcal_desktop.domain.registry import REGISTRY_NAME
from agentcal_desktop.domain.states import MessageStatus, Phase, Status, TaskKind
from agentcal_desktop.domain.swarms import DEFAULTS, PRESETS, SwarmState
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.core import Core, Feature
from agentcal_desktop.services.desktop.terminal import open_terminal
from agentcal_desktop.services.features.swarm import merging, tmux
from agentcal_desktop.services.features.swarm.driver import Driver
from agentcal_desktop.services.features.swarm.offer import offer_swarms, withdraw_offer
from agentcal_desktop.services.features.swarm.output import Output
from agentcal_desktop.services.features.swarm.publishing import publish
from agentcal_desktop.services.features.swarm.scripts import Script
from agentcal_desktop.services.features.swarm.swarm import Swarm
from agentcal_desktop.services.features.swarm.sync import SyncReport
from agentcal_desktop.services.features.swarm.templates import command, find_swarm, template_of
from agentcal_desktop.services.tasks.extensions import Extensions, KindHandler, RequestFailed
from agentcal_desktop.store.database import Rule, When
from agentcal_desktop.store.swarm_tables import SwarmLinkRow, SwarmSpawnRow
from agentcal_desktop.store.tables import MessageRow, TaskRow

_NO_SWARM = Text("Its project no longer uses a swarm, so AgentCal does not follow or start this task.")


class Swarms(Feature):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._swarms: dict[str, Swarm] = {}
        self._followers: dict[str, asyncio.Task[None]] = {}
        self._output = Output(self.core)
        self._projects_changed, self._tasks_changed = asyncio.Event(), asyncio.Event()

    def extensions(self) -> Extensions:
        return Extensions(
            kinds={TaskKind.SWARM: KindHandler(executor=self)}, rules=[Rule(When.CHANGING, offer_swarms)]
        )

    def start(self) -> None:
        self.store.subscribe(self._hear)
        background = self.core.background
        background.repeat("Following swarms", self._follow_projects, self._projects_changed)
        background.repeat("Copying a swarm's output", self._output.copy, self._output.wake)
        background.repeat("Publishing the active tasks", self._publish, self._tasks_changed)
        background.spawn("Adopting swarms' tasks", self._adopt())

    async def sync(self) -> SyncReport:
        """Reads every registry now."""
        total = SyncReport()
        for folder in self._folders():
            report = await self._swarm(folder).sync.run()
            total.scanned += report.scanned
            total.created += report.created
            total.updated += report.updated
            total.errors += report.errors
        return total

    def state(self, project_id: str) -> SwarmState:
        project = self.core.projects.get(project_id, or_removed=False)
        sync = self._swarm(project.swarm_dir).sync if project.swarm_dir else None
        found = find_swarm(project.path, or_home=True)
        return SwarmState(
            swarm_dir=project.swarm_dir,
            found=str(found) if found else None,
            commands={action: template_of(project, action) for action in DEFAULTS},
            presets=PRESETS,
            read_at=sync.read_at if sync else None,
            records=sync.report.scanned if sync else 0,
            errors=([sync.problem] if sync.problem else sync.report.errors) if sync else [],
        )

    async def ask(
        self, project_id: str, action: Literal["status", "cleanup"], caller: Caller = PERSON
    ) -> str:
        """Runs the script, and gives what it printed."""
        if action == "cleanup":
            caller.require_trust("Cleaning up a swarm")
        project = self.core.projects.get(project_id, or_removed=False)
        argv = command(project, action, {})
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            output = await Script(action, Path(folder)).call(argv, project.path, self.core.environment)
        await self.sync()
        return output

    def find_in(self, repository: str) -> str | None:
        """The folder of the swarm in a repository that need not be a project yet."""
        return str(found) if (found := find_swarm(repository)) else None

    def withdraw_offer(self, project_id: str) -> None:
        with self.store.write(PERSON) as transaction:
            withdraw_offer(transaction, project_id)

    async def attach(self, task_id: str) -> None:
        """Opens a terminal on the task's tmux session."""
        session, env = self.core.tasks.get(task_id).tmux_session, self.core.environment
        if session is None:
            raise Conflict("The swarm has named no tmux session for this task.")
        if session not in await tmux.sessions(env):
            raise NotFound('The tmux session "{session}" is not running.', session=session)
        # With TMUX set, the client would refuse to nest; its first field is the server's socket.
        socket = env.get("TMUX", "").partition(",")[0]
        outside = {name: value for name, value in env.items() if name != "TMUX"}
        open_terminal(Path.home(), tmux.attach_command(session, socket), outside)

    def _folders(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (project.swarm_dir for project in self.core.projects.all()))))

    def _swarm(self, folder: str) -> Swarm:
        if folder not in self._swarms:
            self._swarms[folder] = Swarm(self.core, folder)
        return self._swarms[folder]

    async def _follow_projects(self) -> None:
        folders = self._folders()
        for folder in self._followers.keys() - folders:
            self._followers.pop(folder).cancel()
            self._swarm(folder).withdraw_notice()
        for folder in folders:
            self._swarm(folder).sync.forget()
            if folder not in self._followers:
                self._followers[folder] = self.core.background.spawn(
                    "Following a swarm", self._swarm(folder).follow()
                )
        plain = [project.id for project in self.core.projects.all() if not project.swarm_dir]
        for task_id in self._running(col(TaskRow.project_id).in_(plain)):
            self._abandon(task_id)
            await asyncio.sleep(0)

    def _running(self, condition: ColumnElement[bool]) -> list[str]:
        running = select(TaskRow.id).where(TaskRow.status == Status.RUNNING, TaskRow.kind == TaskKind.SWARM)
        with self.store.read() as session:
            return list(session.exec(running.where(condition)))

    def _abandon(self, task_id: str) -> None:
        with self.store.write() as transaction:
            if (task := transaction.task(task_id)).status == Status.RUNNING:
                merging.give_up(transaction, task, _NO_SWARM)
                for link in transaction.session.exec(
                    select(SwarmLinkRow).where(SwarmLinkRow.task_id == task_id)
                ):
                    link.digest, link.seen = (
                        None,
                        link.seen | {"status": Status.FAILED},
                    )  # the swarm may come back

    async def _adopt(self) -> None:
        pending = select(MessageRow.id).where(
            MessageRow.task_id == TaskRow.id, MessageRow.delivery == MessageStatus.PENDING
        )
        with self.store.read() as session:
            unanswered = select(SwarmSpawnRow.task_id).where(col(SwarmSpawnRow.returned_at).is_(None))
            interrupted = session.exec(unanswered).all()
        asked = (col(TaskRow.phase) == Phase.SETUP) | col(TaskRow.kill_requested) | pending.exists()
        for task_id in (*interrupted, *self._running(asked)):
            self.core.lifecycle.wake(task_id)
        if self._folders():
            for task in self.core.tasks.matching(TaskQuery(status=(Status.RUNNING,))):
                if task.kind is TaskKind.SWARM:
                    self._output.take(task)

    def _hear(self, events: list[LiveEvent]) -> None:
        for event in events:
            match event.payload:
                case ProjectEvent():
                    self._projects_changed.set()
                case TaskDeleted(task):
                    self._tasks_changed.set()
                    self._output.drop(task.id)
                case TaskEvent(task):
                    self._tasks_changed.set()
                    if task.kind is TaskKind.SWARM:
                        self._output.take(task)

    async def step(self, task: TaskRow, adopted: bool) -> bool:
        """Takes a step of a swarm's task, as its executor. The scripts launch, signal and kill the runs."""
        project = self.core.projects.get(task.project_id) if task.project_id else None
        if project is None or project.swarm_dir is None:
            self._abandon(task.id)
            return False
        try:
            return await Driver(self.core, self._swarm(project.swarm_dir), project, task.id).step()
        except Refusal as refusal:
            raise RequestFailed(str(refusal)) from None

    async def _publish(self) -> None:
        def write() -> None:
            repositories = {project.id: project.path for project in self.core.projects.all()}
            publish(self.core.home.root / REGISTRY_NAME, self.core.tasks.active(), repositories)

        began = time.monotonic()
        await asyncio.to_thread(write)
        await asyncio.sleep(0.1 + 10 * (time.monotonic() - began))  # a burst of changes is written once
