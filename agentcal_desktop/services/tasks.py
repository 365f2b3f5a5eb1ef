"""What can be done to a task. The window, the API and the command line all come here."""

import asyncio
import shutil
from contextlib import suppress
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict, Invalid, Refusal
from agentcal_desktop.domain.records import PERSON, Caller, Task
from agentcal_desktop.domain.states import Phase, Status
from agentcal_desktop.home import Home
from agentcal_desktop.services.endings import KILLED, fail
from agentcal_desktop.services.inputs import MessageInput, TaskInput
from agentcal_desktop.services.lifecycle import Lifecycle
from agentcal_desktop.services.projects import default_project_id
from agentcal_desktop.services.scheduler import Scheduler
from agentcal_desktop.services.task_edits import apply_edits, give_work
from agentcal_desktop.services.task_reader import TaskReader
from agentcal_desktop.services.workspaces import Workspaces
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.snapshots import message_record
from agentcal_desktop.store.tables import MessageRow, TaskRow
from agentcal_desktop.store.transaction import Transaction


class Tasks(TaskReader):
    def __init__(
        self, store: Store, home: Home, scheduler: Scheduler, lifecycle: Lifecycle, workspaces: Workspaces
    ) -> None:
        super().__init__(store)
        self._home = home
        self._scheduler = scheduler
        self._lifecycle = lifecycle
        self._workspaces = workspaces

    def create(self, given: TaskInput, caller: Caller = PERSON) -> Task:
        with self._store.write(caller) as transaction:
            row = add_task(transaction, given)
        return transaction.snapshot(row)

    def update(self, task_id: str, given: TaskInput, caller: Caller = PERSON) -> Task:
        values = given.given()
        with self._store.write(caller) as transaction:
            row = transaction.task(task_id)
            status = values.pop("status", row.status)
            apply_edits(transaction, row, values)
            if status != row.status:
                if status not in (Status.ARCHIVED, row.archived_from):
                    raise Conflict(
                        f"A {row.status} task cannot be set to {status}. Use spawn, kill or retry."
                    )
                _archive_or_restore(transaction, row, status)
            if row.status != Status.ARCHIVED:
                give_work(transaction, row)
        return transaction.snapshot(row)

    def spawn(self, task_id: str, caller: Caller = PERSON) -> Task:
        with self._store.write(caller) as transaction:
            row = transaction.task(task_id)
            if row.status == Status.QUEUED:
                row.hold, row.scheduled_at, row.retry_at = False, None, None
                give_work(transaction, row)
            elif row.status != Status.RUNNING:
                raise Conflict(f"The task is {row.status}. Retry it to run it again.")
        self._scheduler.dispatch()
        return self.get(task_id)

    def retry(self, task_id: str, caller: Caller = PERSON) -> Task:
        with self._store.write(caller) as transaction:
            row = transaction.task(task_id)
            if row.status in (Status.FAILED, Status.COMPLETED):
                reopen(transaction, row)
                row.retry_count += 1
            elif not (row.status == Status.QUEUED and row.retry_at):
                raise Conflict(f"The task is {row.status}. Only one that failed or completed can be retried.")
            row.retry_at = None
            give_work(transaction, row)
        return transaction.snapshot(row)

    def redirect(self, task_id: str, text: str, caller: Caller = PERSON) -> Task:
        MessageInput.parse({"message": text})
        with self._store.write(caller) as transaction:
            row = transaction.task(task_id)
            if row.status != Status.RUNNING or row.kill_requested:
                raise Conflict(
                    "The task is not running, so no agent would hear this. Edit its description instead."
                )
            give_work(transaction, row)
            message = MessageRow(task_id=task_id, text=text)
            transaction.session.add(message)
            transaction.emit("message:updated", task_id, message=message_record(message))
        return transaction.snapshot(row)

    async def kill(self, task_id: str, caller: Caller = PERSON) -> Task:
        """Returns once the task's processes have gone."""
        with self._store.write(caller) as transaction:
            row = transaction.task(task_id)
            if row.status == Status.QUEUED:
                fail(transaction, row, KILLED)
            elif row.status == Status.RUNNING:
                row.kill_requested = True
                transaction.emit("run:killing", task_id)
            else:
                raise Conflict(f"The task is {row.status}: there is nothing to kill.")
        await self._lifecycle.stopped(task_id)
        return self.get(task_id)

    def archive(self, task_id: str, caller: Caller = PERSON) -> Task:
        return self.update(task_id, TaskInput.parse({"status": Status.ARCHIVED}), caller)

    def restore(self, task_id: str, caller: Caller = PERSON) -> Task:
        return self.update(task_id, TaskInput.parse({"status": self.get(task_id).outcome}), caller)

    async def delete(self, task_id: str, caller: Caller = PERSON) -> None:
        with self._store.write(caller) as transaction:
            row = transaction.task(task_id)
            if row.status == Status.RUNNING:
                raise Conflict("The task is running. Kill it first.")
            for dependent in self.dependents(task_id):
                child = transaction.task(dependent.id)
                transaction.set_dependencies(
                    child, [other for other in dependent.depends_on if other != task_id]
                )
                if child.status == Status.QUEUED and not child.workspace_ready:
                    child.hold = True  # it would otherwise start at once, without the code it was promised
            transaction.delete_task(row)
        await asyncio.to_thread(shutil.rmtree, self._home.task_folder(task_id), ignore_errors=True)
        if row.worktree_path and Path(row.worktree_path).is_relative_to(self._home.root):
            with suppress(Refusal):  # the folder then stays, which loses nothing
                await self._workspaces.remove_if_safe(row)


def add_task(transaction: Transaction, given: TaskInput) -> TaskRow:
    given.require("title")
    values = given.given()
    if values.pop("status", Status.QUEUED) != Status.QUEUED:
        raise Invalid("status: a new task is always queued. Use hold to keep it from starting.")
    row = TaskRow(title=given.title, created_at=transaction.now, updated_at=transaction.now)
    if "project_id" not in values:
        row.project_id = default_project_id(transaction.session)
    with transaction.session.no_autoflush:
        apply_edits(transaction, transaction.add_task(row), values)
        give_work(transaction, row)
    return row


def reopen(transaction: Transaction, row: TaskRow) -> None:
    """Queues a finished task again, in the worktree that it has."""
    transaction.move(row, Status.QUEUED)
    row.phase = Phase.AGENT if row.workspace_ready and row.phase != Phase.SETUP else None
    row.hold = False
    row.scheduled_at = row.started_at = row.completed_at = row.actual_duration_min = row.error = None


def _archive_or_restore(transaction: Transaction, row: TaskRow, target: Status) -> None:
    if row.status == Status.RUNNING:
        raise Conflict("The task is running. Kill it first.")
    transaction.move(row, target)
