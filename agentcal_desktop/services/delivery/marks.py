"""What a merge, or the need for one, changes in a task."""

from collections.abc import Iterable

from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.services.moves import reopen
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.transaction import Transaction


def mark_merged(transaction: Transaction, task: TaskRow, commit: str | None) -> None:
    task.merged_at = transaction.now
    task.note(merge_commit=commit)


def take_in_first(task: TaskRow, commits: Iterable[str]) -> None:
    task.to_merge = list(dict.fromkeys([*(task.to_merge or ()), *commits])) or None


def bring_up_to_date(transaction: Transaction, task: TaskRow, commits: Iterable[str]) -> None:
    """Its agent runs only if one of the commits conflicts. Checks and reviews follow either way."""
    if task.status not in (Status.QUEUED, Status.RUNNING):
        reopen(transaction, task)
    take_in_first(task, commits)
    task.note(only_merging=True)


def unmerge_reopened(transaction: Transaction) -> None:
    """A merged task that goes back to work carries on from the merge, and has to be delivered anew."""
    for touched in list(transaction.touched.values()):
        task = touched.row
        if touched.deleted or task.status != Status.QUEUED:
            continue
        if task.kind == TaskKind.STAGE and task.parent_id and touched.before:
            pipeline = transaction.session.get(TaskRow, task.parent_id)  # which is opened with its stage
            task = transaction.task(pipeline.id) if pipeline and pipeline.merged_at else task
        if task.merged_at and task.kind != TaskKind.SWARM:
            take_in_first(task, filter(None, [task.detail("merge_commit")]))
            task.merged_at = task.pr_url = task.pr_number = task.ci_status = None
            task.releases_dependents = task.pr_stale = False
