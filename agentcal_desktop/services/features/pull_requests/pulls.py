"""What is stored of a task's pull request, and what its end means for the task."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.events import PullRequestUpdated
from agentcal_desktop.domain.forges import Check, PullRequest, PullState, Unavailable
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.features.forges.remote import Remote
from agentcal_desktop.services.features.forges.replies import Pull
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.pull_request_tables import PullRow
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.transaction import Transaction

CLOSED = Text("Its pull request was closed without being merged. Retry to open another.")


def stored(store: Store, task_id: str) -> PullRow:
    """Gives the task's pull request row for reading, or a blank row if there is none."""
    with store.read() as session:
        return session.get(PullRow, task_id) or PullRow(task_id=task_id)


def record(row: PullRow) -> PullRequest | None:
    if row.number is None:
        return None
    return PullRequest(
        task_id=row.task_id,
        number=row.number,
        url=row.url,
        state=cast(PullState, row.state),
        target=row.target,
        head=row.head,
        checks=[Check(**check) for check in row.checks],
        draft=row.draft,
        conflicts=row.conflicts,
        changes_requested_by=row.changes_requested_by,
        stacked_on=row.stacked_on,
        follow_ups=row.follow_ups,
        problem=row.problem,
    )


@contextmanager
def changing(transaction: Transaction, task_id: str) -> Iterator[tuple[TaskRow, PullRow]]:
    """Yields the task and its pull request row for editing, and emits an event if the pull request changed."""
    task = transaction.task(task_id)
    row = transaction.session.get(PullRow, task_id) or PullRow(task_id=task_id)
    before = record(row)
    transaction.session.add(row)
    yield task, row
    if (after := record(row)) != before:
        transaction.emit(PullRequestUpdated(after), task_id)


def take_on(task: TaskRow, row: PullRow, pull: Pull) -> None:
    if pull.number != row.number:
        row.follow_ups, row.changes_requested_by, row.queued_head = 0, [], None
    task.pr_url, task.pr_number, task.pr_stale = pull.html_url, pull.number, False
    row.number, row.url, row.state = pull.number, pull.html_url, pull.state
    row.draft, row.problem = pull.draft, None
    if pull.state != "open":
        row.ended, row.target, row.conflicts = [*row.ended, pull.number], pull.target, []
        task.releases_dependents = False
    if pull.state == "merged":
        row.head, row.shared, row.stacked_on = pull.head or row.head, False, []


async def fetch_merge(remote: Remote, pull: Pull, pushed: str | None) -> str | None:
    """Fetches the commit that a merged pull request became, and records it as a rewrite of the head.

    After a rebase, that is the last of the new commits.
    """
    git = remote.git
    try:
        await remote.fetch(pull.target)
    except Unavailable:
        raise
    except Conflict:  # merged into another pull request's branch, which has since been deleted
        return None
    commit = pull.merge_commit_sha and await git.commit_of(pull.merge_commit_sha)
    if commit and (head := (pull.head and await git.commit_of(pull.head)) or pushed):
        await git.record_rewrite(commit, head)
    return commit
