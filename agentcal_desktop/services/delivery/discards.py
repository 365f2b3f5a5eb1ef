"""Puts a task's work away without losing it, and brings it back."""

from contextlib import suppress

from agentcal_desktop.domain.errors import Conflict, Refusal
from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.domain.records import PERSON, Caller, Event, Task
from agentcal_desktop.domain.states import ACTIVE, Status, TaskKind
from agentcal_desktop.services.delivery.marks import bring_up_to_date, carriers
from agentcal_desktop.services.feature import Feature
from agentcal_desktop.services.git import Git
from agentcal_desktop.services.merge_queue.lander import reverted_ref
from agentcal_desktop.services.task_edits import give_work
from agentcal_desktop.store.tables import TaskRow


def discarded_ref(task_id: str) -> str:
    return f"refs/agentcal/discarded/{task_id}"


class Discards(Feature):
    def start(self) -> None:
        self.store.listeners.append(self._hear)

    def dependents(self, task_id: str) -> list[Task]:
        """The unmerged tasks that were built on its work."""
        project_id = self.engine.tasks.get(task_id).project_id
        with self.store.read() as session:
            ids = [
                row.id for row in carriers(session, project_id, task_id) if row.landing != Landing.DISCARDED
            ]
        return self.engine.tasks.many(ids)

    async def discard(self, task_id: str, caller: Caller = PERSON) -> Task:
        """Its commits stay under a hidden ref, and its other files beside its logs. A repeat is harmless."""
        caller.require_trust("Discarding")
        workspaces, task = self.engine.workspaces, self.engine.changes.row(task_id)
        tree = self.engine.changes.tree(task)
        if task.landing != Landing.DISCARDED:
            self._require_discardable(task)
            git = workspaces.worktrees.repository(tree)
            checkout = await git.checkout_of(tree.branch)
            if checkout and checkout.resolve() != tree.path.resolve():
                raise Conflict(f"Its branch is checked out in {checkout}. Switch to another there first.")
            await workspaces.publish(task)
            head = await git.tip(tree.branch) or await git.commit_of(task.head_commit or tree.branch)
            if head:
                await git("update-ref", discarded_ref(task_id), head)
            with self.store.write(caller) as transaction:
                self._require_discardable(task := transaction.task(task_id))
                task.landing, task.landing_reason = Landing.DISCARDED, None
                task.head_commit, task.unseen = head or task.head_commit, False
        await workspaces.remove_if_safe(task)
        return self.engine.tasks.get(task_id)

    async def bring_back(self, task_id: str, caller: Caller = PERSON) -> Task:
        """A discarded task gets its branch again. A reverted one takes its work up again, and is checked."""
        caller.require_trust("Bringing work back")
        task = self.engine.changes.row(task_id)
        if task.landing not in (Landing.DISCARDED, Landing.REVERTED):
            raise Conflict("The task was neither discarded nor reverted.")
        tree = self.engine.changes.tree(task)
        git = self.engine.workspaces.worktrees.repository(tree)
        await self.engine.workspaces.remove_if_safe(task)  # which may still be under way
        if task.landing == Landing.DISCARDED and task.head_commit and not await git.tip(tree.branch):
            await git("branch", "--no-track", tree.branch, task.head_commit)
        with self.store.write(caller) as transaction:
            task = transaction.task(task_id)
            if task.landing == Landing.REVERTED:
                give_work(transaction, task)
                bring_up_to_date(transaction, task, [])
            elif task.landing == Landing.DISCARDED:
                task.landing = None
        return transaction.snapshot(task)

    def _require_discardable(self, task: TaskRow) -> None:
        if task.kind == TaskKind.STAGE:
            raise Conflict("This is a stage. Discard its pipeline.")
        if task.merged_at:
            raise Conflict("The task is merged. Revert it instead.")
        if (task.archived_from or task.status) == Status.PR_OPEN:
            raise Conflict("Its pull request is open. Close that first.")
        if task.status in ACTIVE:
            raise Conflict(f"The task is {task.status}. Kill it first.")
        if self.engine.merge_queue.is_queued(task.id):
            raise Conflict("The task is being merged.")

    def _hear(self, events: list[Event]) -> None:
        for event in events:
            if event.event == "task:deleted" and (task := event.data["task"]).branch and task.project_id:
                self.engine.background.spawn("Cleaning up", self._forget(task))

    async def _forget(self, task: Task) -> None:
        with suppress(Refusal):
            git = Git.of(self.engine.projects.get(task.project_id or ""), self.engine.environment)
            orders = "".join(f"delete {ref(task.id)}\n" for ref in (discarded_ref, reverted_ref))
            await git("update-ref", "--stdin", stdin=orders.encode())
