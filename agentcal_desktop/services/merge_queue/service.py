"""Takes requests to merge and revert, and says how a project's queue stands."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from agentcal_desktop.domain.errors import Conflict, Refusal
from agentcal_desktop.domain.landing import UNDECIDED, Landing, MergeQueue, MergeReport, QueuedTask, Refused
from agentcal_desktop.domain.records import PERSON, Caller, Project, Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.delivery.inputs import MergeAllInput, MergeInput, RevertInput
from agentcal_desktop.services.feature import Feature
from agentcal_desktop.services.merge_queue.driver import Driver
from agentcal_desktop.services.merge_queue.lander import undoing
from agentcal_desktop.services.merge_queue.rehearsal import (
    awaiting_landing,
)
from agentcal_desktop.store.landing_tables import MergeEntryRow
from agentcal_desktop.store.tables import TaskRow


class MergeQueues(Feature):
    def hook_in(self) -> None:
        self._driver = Driver(self.engine)
        self.runs = self._driver.runs

    def start(self) -> None:
        self._driver.start()

    async def get(self, project_id: str) -> MergeQueue:
        """As things stand in the repository now."""
        project = self.engine.projects.get(project_id, or_removed=False)
        rehearsal, problem = await self._driver.make_pass(project_id)
        tasks = {
            task.id: task for task in awaiting_landing(self.store, project_id) if task.landing in UNDECIDED
        }
        asked = [entry.task_id for entry in self._driver.lander.entries(project_id)]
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
        chain = await self._driver.chain(self.engine.workspaces.project(task))
        await self._see_through(await self._driver.entry(chain, task, given, caller), given.wait, caller)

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
        chain, entries = await self._driver.chain(project), []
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
                        await self._driver.entry(chain, self.engine.changes.mergeable(task.id), each, caller)
                    )
            except Refusal as refusal:
                report.refused.append(Refused(task.id, str(refusal)))
        for entry, reason in zip(
            entries, await asyncio.gather(*self._driver.enqueue(entries, caller)), strict=True
        ):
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
            await undoing(await self._driver.chain(project := self.engine.workspaces.project(task)), task)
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
        self._driver.slots.try_again(project_id)
        return await self.get(project_id)

    def cancel(self, task_id: str, caller: Caller = PERSON) -> Task:
        """Takes back a merge or a revert that waits for its check."""
        caller.require_trust("Cancelling a merge")
        if not self._driver.cancel(self.engine.tasks.get(task_id)):
            raise Conflict("No merge or revert of this task is waiting.")
        return self.engine.tasks.get(task_id)

    def is_queued(self, task_id: str) -> bool:
        with self.store.read() as session:
            return session.get(MergeEntryRow, task_id) is not None

    async def _commits(self, project: Project, tasks: Sequence[TaskRow]) -> dict[str, str]:
        commits: dict[str, str] = {}
        chain = None
        for task in tasks:
            with suppress(Refusal):  # its landing, or the queue's problem, says why
                chain = chain or await self._driver.chain(project)
                commits |= (await chain.work_of(task)).commits
        return commits

    async def _see_through(self, entry: MergeEntryRow, wait: bool, caller: Caller) -> None:
        (outcome,) = self._driver.enqueue([entry], caller)
        if wait and (reason := await outcome):
            raise Conflict(reason)
