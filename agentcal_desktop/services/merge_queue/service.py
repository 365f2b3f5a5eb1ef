"""Takes requests to merge and revert, and keeps each project's queue going."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from sqlmodel import select

from agentcal_desktop.domain.errors import Conflict, Refusal
from agentcal_desktop.domain.landing import UNDECIDED, Landing, MergeQueue, MergeReport, QueuedTask, Refused
from agentcal_desktop.domain.records import ENGINE, PERSON, Caller, Event, Project, Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.background import cause
from agentcal_desktop.services.checks.runs import CheckRuns
from agentcal_desktop.services.delivery.chain import Chain
from agentcal_desktop.services.delivery.inputs import MergeAllInput, MergeInput, RevertInput
from agentcal_desktop.services.feature import Feature
from agentcal_desktop.services.git import Git
from agentcal_desktop.services.merge_queue.judging import Fault
from agentcal_desktop.services.merge_queue.lander import Lander, Want, undoing
from agentcal_desktop.services.merge_queue.rehearsal import (
    MAY_LAND,
    Rehearsal,
    awaiting_landing,
    pass_over,
    record,
    rehearse,
)
from agentcal_desktop.services.merge_queue.slots import CheckSlots
from agentcal_desktop.store.landing_tables import MergeEntryRow
from agentcal_desktop.store.tables import TaskRow, utc_now

# No event tells when the person moves a branch.
LOOK_EVERY = timedelta(seconds=30)

_BETWEEN_AUTOMATIC_TRIES = timedelta(minutes=5)


class MergeQueues(Feature):
    def hook_in(self) -> None:
        engine = self.engine
        self.runs = CheckRuns(self.store, engine.home, engine.checks, engine.environment)
        self._slots = CheckSlots(self.runs, engine.background, engine.scheduler.spare_slots, self.stir)
        self._lander = Lander(self.store, engine.checks, self._answer)
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._stirred: set[str] = set()
        self._driven: set[str] = set()
        self._chains: dict[str, Chain] = {}
        self._waiters: dict[str, asyncio.Future[str | None]] = {}
        self._refused: dict[str, datetime] = {}  # until when the queue will not try a task again by itself

    def start(self) -> None:
        self.store.listeners.append(self._hear)
        self.engine.background.repeat("Rehearsing merges", self._look, asyncio.Event())

    async def get(self, project_id: str) -> MergeQueue:
        """As things stand in the repository now."""
        project = self.engine.projects.get(project_id, or_removed=False)
        rehearsal, problem = await self._pass(project_id)
        tasks = {
            task.id: task for task in awaiting_landing(self.store, project_id) if task.landing in UNDECIDED
        }
        asked = [entry.task_id for entry in self._lander.entries(project_id)]
        ids = dict.fromkeys(
            [*asked, *(work.task.id for work in rehearsal.works), *tasks] if rehearsal else [*asked, *tasks]
        )
        return MergeQueue(
            tasks=[
                QueuedTask(
                    task.id, Landing(task.landing or ""), task.landing_reason, task.detail("partners", [])
                )
                for task in map(tasks.get, ids)
                if task
            ],
            checked=bool(rehearsal and rehearsal.is_checked and not problem),
            commits=await self._commits(project, list(tasks.values())),
            problem=problem,
        )

    async def merge(self, task_id: str, given: MergeInput, caller: Caller = PERSON) -> None:
        """Raises the reason if it is refused."""
        task = self.engine.changes.mergeable(task_id)
        chain = await self._chain(self.engine.workspaces.project(task))
        await self._see_through(await self._entry(chain, task, given, caller), given.wait, caller)

    async def merge_all(self, project_id: str, given: MergeAllInput, caller: Caller = PERSON) -> MergeReport:
        """The tasks that are named, or else all that nothing is known to stand in the way of."""
        caller.require_trust("Merging")
        project, report = self.engine.projects.get(project_id, or_removed=False), MergeReport()
        if given.task_ids is None:
            queue = await self.get(project_id)
            ids = [task.id for task in queue.tasks if task.landing in (Landing.READY, Landing.CHECKING)]
        else:
            ids = list(dict.fromkeys(given.task_ids))
        if strays := [task_id for task_id in ids if self.engine.tasks.get(task_id).project_id != project_id]:
            raise Conflict(f"The task {strays[0]} is not in this project.")
        chain, entries = await self._chain(project), []
        each = MergeInput.parse(given.model_dump(exclude={"task_ids"}))
        for task in self.engine.tasks.many(ids):
            try:
                if task.status is Status.PR_OPEN or task.landing is Landing.MERGED:
                    merged = await self.engine.changes.merge(task.id, caller=caller, **each.model_dump())
                    if merged.merged_at is None:
                        raise Conflict("Its pull request waits in the forge's own merge queue.")
                    report.merged.append(task.id)
                else:
                    entries.append(
                        await self._entry(chain, self.engine.changes.mergeable(task.id), each, caller)
                    )
            except Refusal as refusal:
                report.refused.append(Refused(task.id, str(refusal)))
        for entry, reason in zip(entries, await asyncio.gather(*self._enqueue(entries, caller)), strict=True):
            if reason is None:
                report.merged.append(entry.task_id)
            else:
                report.refused.append(Refused(entry.task_id, reason))
        return report

    async def revert(self, task_id: str, given: RevertInput, caller: Caller = PERSON) -> Task:
        """Undoes a landed task with a new commit. A repeat is harmless."""
        caller.require_trust("Reverting")
        task = self.engine.changes.row(task_id)
        if task.landing != Landing.REVERTED:
            if not (task.merged_at and task.project_id):
                raise Conflict("The task is not merged, so there is nothing to revert.")
            if task.pr_number:
                raise Conflict("It was merged by a pull request. Revert that on the forge.")
            await undoing(await self._chain(project := self.engine.workspaces.project(task)), task)
            entry = MergeEntryRow(
                task_id=task_id,
                project_id=project.id,
                branch=project.base_branch,
                revert=True,
                force=given.force,
                actor=caller.name,
            )
            await self._see_through(entry, given.wait, caller)
        return self.engine.tasks.get(task_id)

    async def check_again(self, project_id: str, caller: Caller = PERSON) -> MergeQueue:
        """For a check that failed for a reason outside the code."""
        caller.require_trust("Checking again")
        self.engine.projects.get(project_id, or_removed=False)
        awaiting = [task for task in awaiting_landing(self.store, project_id) if task.detail("refusal")]
        with self.store.write(caller) as transaction:
            self.engine.checks.forget_failures(transaction, project_id)
            for task in awaiting:
                transaction.task(task.id).note(refusal=None)
        self._slots.try_again(project_id)
        return await self.get(project_id)

    def is_queued(self, task_id: str) -> bool:
        with self.store.read() as session:
            return session.get(MergeEntryRow, task_id) is not None

    def stir(self, project_id: str) -> None:
        self._stirred.add(project_id)
        if project_id not in self._driven:
            self._driven.add(project_id)
            self.engine.background.spawn("Merging", self._drive(project_id))

    async def _commits(self, project: Project, tasks: Sequence[TaskRow]) -> dict[str, str]:
        commits: dict[str, str] = {}
        chain = None
        for task in tasks:
            with suppress(Refusal):  # its landing, or the queue's problem, says why
                chain = chain or await self._chain(project)
                commits |= (await chain.work_of(task)).commits
        return commits

    async def _entry(self, chain: Chain, task: TaskRow, given: MergeInput, caller: Caller) -> MergeEntryRow:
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

    async def _see_through(self, entry: MergeEntryRow, wait: bool, caller: Caller) -> None:
        (outcome,) = self._enqueue([entry], caller)
        if wait and (reason := await outcome):
            raise Conflict(reason)

    def _enqueue(self, entries: Sequence[MergeEntryRow], caller: Caller) -> list[asyncio.Future[str | None]]:
        """Each future gives the reason for a refusal. Giving up on one leaves the request in the queue."""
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
                    task.landing_reason = "It is being reverted."
                elif task.landing in (*UNDECIDED, Landing.NO_CHANGES):
                    task.landing, task.landing_reason = Landing.CHECKING, None
                    task.note(refusal=None)
        for entry in entries:
            self._waiters.setdefault(entry.task_id, asyncio.get_running_loop().create_future())
            self._slots.try_again(entry.project_id)
            self.stir(entry.project_id)
        return [asyncio.shield(self._waiters[entry.task_id]) for entry in entries]

    def _answer(self, task_id: str, reason: str | None) -> None:
        if reason:
            self._refused[task_id] = utc_now() + _BETWEEN_AUTOMATIC_TRIES
        if waiter := self._waiters.pop(task_id, None):
            waiter.set_result(reason)

    def _hear(self, events: list[Event]) -> None:
        for event in events:
            if event.event == "project:updated":
                self.stir(event.data["project"].id)
            elif event.event == "config:updated":
                self._stir_all()
            elif event.event in ("task:updated", "task:deleted") and (task := event.data["task"]).branch:
                if event.event == "task:deleted":
                    self._answer(task.id, "The task was deleted.")
                was, now = event.changes.get("landing", (task.landing, task.landing))
                has_moved = event.event == "task:deleted" or "status" in event.changes
                if task.project_id and (has_moved or (was in UNDECIDED) != (now in UNDECIDED)):
                    self._refused.pop(task.id, None)
                    self.stir(task.project_id)
        self._slots.share_out()

    async def _look(self) -> datetime:
        self._refused = {key: until for key, until in self._refused.items() if until > utc_now()}
        self._stir_all()
        return utc_now() + LOOK_EVERY

    def _stir_all(self) -> None:
        waiting = select(TaskRow.project_id).where(MAY_LAND).distinct()
        with self.store.read() as session:
            ids = {*session.exec(waiting), *session.exec(select(MergeEntryRow.project_id))}
        for project_id in filter(None, ids):
            self.stir(project_id)

    async def _drive(self, project_id: str) -> None:
        try:
            while project_id in self._stirred:
                await self._pass(project_id)
        finally:
            self._driven.discard(project_id)

    async def _chain(self, project: Project) -> Chain:
        git = Git.of(project, self.engine.environment)
        chain = self._chains[project.id] = await Chain.read(
            self.store, git, project, known=self._chains.get(project.id)
        )
        return chain

    async def _pass(self, project_id: str) -> tuple[Rehearsal | None, str | None]:
        """Goes as far as the known verdicts allow. Gives the rehearsal unless a merge waits, and any problem."""
        async with self._locks[project_id]:
            self._stirred.discard(project_id)
            try:
                if want := await self._land(project_id):
                    self._slots.ask(project_id, want)
                    return None, None
                return await self._rehearse(self.engine.projects.get(project_id))
            except Exception as error:
                self._chains.pop(project_id, None)
                self._slots.ask(project_id, None)
                if not isinstance(error, Refusal):
                    self.engine.background.report("Merging", error)
                self._give_up(project_id, cause(error))
                return None, cause(error)

    def _give_up(self, project_id: str, reason: str) -> None:
        """One that may have moved the base stays, to be recorded by a later pass."""
        entries = self._lander.entries(project_id)
        try:
            self._lander.refuse(
                {one.task_id: Fault(Landing.READY, reason) for one in entries if not one.moves}
            )
        finally:
            for entry in entries:
                self._answer(entry.task_id, reason)

    async def _land(self, project_id: str) -> Want | None:
        while entries := self._lander.entries(project_id):
            project = self.engine.projects.get(project_id, or_removed=False)
            lock = self.engine.workspaces.worktrees.lock(project)
            automatic = [entry for entry in entries if entry.actor == ENGINE.name and not entry.moves]
            if automatic and not self._is_automatic(project):
                self._lander.withdraw(automatic, "Automatic merging has stopped.")
                self._refused.clear()
                continue
            if want := await self._lander.advance(await self._chain(project), entries, lock):
                if problem := self._slots.problem(project_id, want):
                    raise Conflict(problem)
                return want
        return None

    async def _rehearse(self, project: Project) -> tuple[Rehearsal, str | None]:
        is_present = any(one.id == project.id for one in self.engine.projects.all())
        tasks = (
            awaiting_landing(self.store, project.id) if is_present and project.delivery == "branch" else []
        )
        pass_over(self.store, project.id, besides=tasks)
        if not tasks:
            self._chains.pop(project.id, None)
            self._slots.ask(project.id, None)
            return Rehearsal(), None
        chain = await self._chain(project)
        rehearsal = await rehearse(self.engine.checks, chain, tasks)
        broken = self._slots.problem(project.id, rehearsal.want)
        for task_id, state in rehearsal.states.items():
            if state.landing is Landing.CHECKING and broken:
                rehearsal.states[task_id] = Fault(Landing.READY, broken)
        record(self.store, rehearsal, chain.base.commit)
        if (
            self._is_automatic(project)
            and not (broken or rehearsal.found.problem)
            and await self._go_on_alone(chain, rehearsal)
        ):
            return rehearsal, None  # the next pass asks for the check
        self._slots.ask(project.id, None if broken else rehearsal.want)
        return rehearsal, broken or rehearsal.found.problem

    def _is_automatic(self, project: Project) -> bool:
        return project.auto_merge and project.delivery == "branch" and not self.engine.settings.config.paused

    async def _go_on_alone(self, chain: Chain, rehearsal: Rehearsal) -> bool:
        """For `auto_merge`. True if it has put anything in the queue."""
        found, entries = rehearsal.found, []
        for unit in (*found.passed, *found.open):
            if unit.work.task.id not in self._refused:
                entries.append(await self._entry(chain, unit.work.task, MergeInput(), ENGINE))
        if entries:
            self._enqueue(entries, ENGINE)
            return True
        for task_id, fault in found.faults.items():
            task = rehearsal.tasks[task_id]
            is_own = not any(
                other in found.faults
                for work in rehearsal.works
                if work.task.id == task_id
                for other in list(work.commits)[:-1]
            )
            if is_own and not fault.partners and task.detail("landing_rounds", 0) < chain.project.max_rounds:
                with suppress(Refusal):
                    await self.engine.changes.resolve_conflict(task_id, ENGINE)
        return False
