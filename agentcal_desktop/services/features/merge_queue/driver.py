"""Keeps each project's queue going: it lands what was asked for, and otherwise rehearses."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from sqlmodel import select

from agentcal_desktop.domain.errors import Conflict, Refusal
from agentcal_desktop.domain.events import ConfigUpdated, LiveEvent, ProjectUpdated, TaskDeleted, TaskUpdated
from agentcal_desktop.domain.landing import CANCELLED, UNDECIDED, Landing
from agentcal_desktop.domain.records import ENGINE, Caller, Project, Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.landing.chain import Chain, Work, end_of
from agentcal_desktop.services.features.landing.inputs import MergeInput
from agentcal_desktop.services.features.landing.marks import edited_version
from agentcal_desktop.services.features.landing.service import Landings
from agentcal_desktop.services.features.merge_queue.judging import Fault
from agentcal_desktop.services.features.merge_queue.lander import Lander, Want
from agentcal_desktop.services.features.merge_queue.rehearsal import (
    MAY_LAND,
    Rehearsal,
    awaiting_landing,
    pass_over,
    record,
    rehearse,
)
from agentcal_desktop.services.features.merge_queue.slots import CheckSlots
from agentcal_desktop.services.git.command import Git
from agentcal_desktop.services.support.background import cause
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.landing_tables import MergeEntryRow
from agentcal_desktop.store.tables import TaskRow, utc_now
from agentcal_desktop.store.task_details import LandingDetails

# No event tells when the person moves a branch.
LOOK_EVERY = timedelta(seconds=30)

_BETWEEN_AUTOMATIC_TRIES = timedelta(minutes=5)


class Driver:
    def __init__(self, core: Core, landings: Landings) -> None:
        self.core, self.store = core, core.store
        self._landings = landings
        self.slots = CheckSlots(core.check_runs, core.background, core.scheduler.spare_slots, self.wake)
        self.lander = Lander(self.store, core.checks, self._answer)
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._needs_step: set[str] = set()
        self._driven: set[str] = set()
        self._chains: dict[str, Chain] = {}
        self._waiters: dict[str, asyncio.Future[str | None]] = {}
        self._refused: dict[str, datetime] = {}  # by task: no automatic retry before this time

    def start(self) -> None:
        self.store.subscribe(self._hear)
        self.core.background.repeat("Rehearsing merges", self._look, asyncio.Event())

    def wake(self, project_id: str) -> None:
        self._needs_step.add(project_id)
        if project_id not in self._driven:
            self._driven.add(project_id)
            self.core.background.spawn("Merging", self._drive(project_id))

    async def entry(self, chain: Chain, task: TaskRow, given: MergeInput, caller: Caller) -> MergeEntryRow:
        work = await chain.work_of(task)
        work.require_as_shown(given.commits)
        return MergeEntryRow(
            task_id=task.id,
            project_id=chain.project.id,
            branch=chain.project.base_branch,
            method=given.method or chain.project.merge_method,
            force=given.force,
            actor=caller.name,
            commits=work.commits,
            message=given.message,
        )

    def enqueue(self, entries: Sequence[MergeEntryRow], caller: Caller) -> list[asyncio.Future[str | None]]:
        """Stores merge requests. Each future gives the reason for a refusal; cancelling it keeps the request."""
        with self.store.write(caller) as transaction:
            for number, entry in enumerate(entries):
                task, earlier = (
                    transaction.task(entry.task_id),
                    transaction.session.get(MergeEntryRow, entry.task_id),
                )
                entry.created_at = (
                    earlier.created_at if earlier else transaction.now + timedelta(microseconds=number)
                )
                if not (earlier and earlier.moves):
                    transaction.session.merge(entry)
                if entry.revert:
                    task.landing_reason = Text("It is being reverted.")
                elif task.landing in (*UNDECIDED, Landing.NO_CHANGES):
                    task.landing, task.landing_reason = Landing.CHECKING, None
                    LandingDetails.of(task).refusal = None
        for entry in entries:
            self._waiters.setdefault(entry.task_id, asyncio.get_running_loop().create_future())
            self.slots.try_again(entry.project_id)
            self.wake(entry.project_id)
        return [asyncio.shield(self._waiters[entry.task_id]) for entry in entries]

    def cancel(self, task: Task) -> bool:
        """Cancels the task's request. False if there is none, or if the base is already being moved for it."""
        entries = [one for one in self.lander.entries(task.project_id or "") if one.task_id == task.id]
        if not entries or entries[0].moves:
            return False
        self.lander.withdraw(entries, CANCELLED)
        self.wake(entries[0].project_id)
        return True

    def _answer(self, task_id: str, reason: str | None) -> None:
        if reason:
            self._refused[task_id] = utc_now() + _BETWEEN_AUTOMATIC_TRIES
        if waiter := self._waiters.pop(task_id, None):
            waiter.set_result(reason)

    def _hear(self, events: list[LiveEvent]) -> None:
        for event in events:
            payload = event.payload
            if isinstance(payload, ProjectUpdated):
                self.wake(payload.project.id)
            elif isinstance(payload, ConfigUpdated):
                self._wake_all()
            elif isinstance(payload, TaskUpdated | TaskDeleted) and (task := payload.task).branch:
                if isinstance(payload, TaskDeleted):
                    self._answer(task.id, Text("The task was deleted."))
                if event.changes.get("status", ("", ""))[1] == Status.ARCHIVED:
                    self.cancel(task)
                was, now = event.changes.get("landing", (task.landing, task.landing))
                has_moved = isinstance(payload, TaskDeleted) or "status" in event.changes
                has_moved = has_moved or (now in UNDECIDED and "head_commit" in event.changes)
                if task.project_id and (has_moved or (was in UNDECIDED) != (now in UNDECIDED)):
                    self._refused.pop(task.id, None)
                    self.wake(task.project_id)
        self.slots.share_out()

    async def _look(self) -> datetime:
        self._refused = {key: until for key, until in self._refused.items() if until > utc_now()}
        self._wake_all()
        return utc_now() + LOOK_EVERY

    def _wake_all(self) -> None:
        waiting = select(TaskRow.project_id).where(MAY_LAND).distinct()
        with self.store.read() as session:
            ids = {*session.exec(waiting), *session.exec(select(MergeEntryRow.project_id))}
        for project_id in filter(None, ids):
            self.wake(project_id)

    async def _drive(self, project_id: str) -> None:
        try:
            while project_id in self._needs_step:
                await self.make_pass(project_id)
        finally:
            self._driven.discard(project_id)

    async def chain(self, project: Project) -> Chain:
        git = Git.of(project, self.core.environment)
        chain = self._chains[project.id] = await Chain.read(
            self.store, git, project, known=self._chains.get(project.id)
        )
        return chain

    async def make_pass(self, project_id: str) -> tuple[Rehearsal | None, str | None]:
        """Advances the project's queue as far as the known verdicts allow.

        Gives the rehearsal (None while a merge waits for a check) and any problem.
        """
        if self.store.is_guest:  # it shows what is stored, and must not run a check or move a ref
            return None, None
        async with self._locks[project_id]:
            self._needs_step.discard(project_id)
            try:
                if want := await self._land(project_id):
                    self.slots.ask(project_id, want)
                    return None, None
                return await self._rehearse(self.core.projects.get(project_id))
            except Exception as error:
                self._chains.pop(project_id, None)
                self.slots.ask(project_id, None)
                if not isinstance(error, Refusal):
                    self.core.background.report("Merging", error)
                self._give_up(project_id, cause(error))
                return None, cause(error)

    def _give_up(self, project_id: str, reason: str) -> None:
        """Refuses the project's requests, except any that may have moved the base: a later pass records it."""
        entries = self.lander.entries(project_id)
        try:
            self.lander.refuse(
                {one.task_id: Fault(Landing.READY, reason) for one in entries if not one.moves}
            )
        finally:
            for entry in entries:
                self._answer(entry.task_id, reason)

    async def _land(self, project_id: str) -> Want | None:
        while entries := self.lander.entries(project_id):
            project = self.core.projects.get(project_id, or_removed=False)
            lock = self.core.workspaces.folders.lock(project)
            automatic = [entry for entry in entries if entry.actor == ENGINE.name and not entry.moves]
            if automatic and not self._is_automatic(project):
                self.lander.withdraw(automatic, Text("Automatic merging has stopped."))
                self._refused.clear()
                continue
            if want := await self.lander.advance(await self.chain(project), entries, lock):
                if problem := self.slots.problem(project_id, want):
                    raise Conflict(problem)
                return want
        return None

    async def _rehearse(self, project: Project) -> tuple[Rehearsal, str | None]:
        is_present = any(one.id == project.id for one in self.core.projects.all())
        tasks = (
            awaiting_landing(self.store, project.id) if is_present and project.delivery == "branch" else []
        )
        pass_over(self.store, project.id, besides=tasks)
        if not tasks:
            self._chains.pop(project.id, None)
            self.slots.ask(project.id, None)
            return Rehearsal(), None
        chain = await self.chain(project)
        rehearsal = await rehearse(self.core.checks, chain, tasks)
        broken = self.slots.problem(project.id, rehearsal.want)
        for task_id, state in rehearsal.states.items():
            if state.landing is Landing.CHECKING and broken:
                rehearsal.states[task_id] = Fault(Landing.READY, broken)
        record(self.store, rehearsal, chain.base.commit)
        if (
            self._is_automatic(project)
            and not (broken or rehearsal.found.problem)
            and await self._auto_merge(chain, rehearsal)
        ):
            return rehearsal, None  # the next pass asks for the check
        self.slots.ask(project.id, None if broken else rehearsal.want)
        return rehearsal, broken or rehearsal.found.problem

    def _is_automatic(self, project: Project) -> bool:
        return project.auto_merge and project.delivery == "branch" and not self.core.settings.config.paused

    async def _auto_merge(self, chain: Chain, rehearsal: Rehearsal) -> bool:
        """For `auto_merge`: queues tasks that may pass, or sends failing ones back. True if it queued any."""
        found, entries = rehearsal.found, []
        for unit in (*found.passed, *found.open):
            if unit.work.task.id in self._refused or _lacks_review(self.store, chain, unit.work):
                continue
            if not await _undoes_a_drop(self.store, chain, unit.work):
                entries.append(await self.entry(chain, unit.work.task, MergeInput(), ENGINE))
        if entries:
            self.enqueue(entries, ENGINE)
            return True
        for task_id, fault in found.faults.items():
            task = rehearsal.tasks[task_id]
            is_own = not any(
                other in found.faults
                for work in rehearsal.works
                if work.task.id == task_id
                for other in list(work.commits)[:-1]
            )
            details = LandingDetails.of(task)
            if (
                is_own
                and not (fault.partners or details.is_edited)
                and details.rounds < chain.project.max_rounds
            ):
                with suppress(Refusal):
                    await self._landings.resolve_conflict(task_id, ENGINE)
        return False


async def _undoes_a_drop(store: Store, chain: Chain, work: Work) -> bool:
    """Whether the work changes a file that the person dropped from a task that it was built on."""
    paths: set[str] = set()
    with store.read() as session:
        for entry in work.task.carried or ():
            edited = edited_version(entry, session.get(TaskRow, entry["task_id"]))
            paths.update(edited["paths"] if edited else ())
    if not paths:
        return False
    end = end_of(chain.base, await chain.steps(chain.base, work.pieces))
    return not paths.isdisjoint(await chain.git.changed_paths(chain.base.tree, end.tree))


def _lacks_review(store: Store, chain: Chain, work: Work) -> bool:
    """Whether the person has edited any of the work, and the project's reviewers have not approved that."""
    with store.read() as session:
        tasks = [session.get(TaskRow, task_id) for task_id in work.commits if chain.project.reviewers]
    return any(
        LandingDetails.of(task).is_edited and set((task.reviews or {}).values()) != {"approved"}
        for task in filter(None, tasks)
    )
