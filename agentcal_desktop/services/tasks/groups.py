"""What pipelines and contests have in common."""

from agentcal_desktop.domain.states import ACTIVE, Status, TaskKind
from agentcal_desktop.services.inbox.service import withdraw_items
from agentcal_desktop.store.transaction import Transaction, members


def archive_together(transaction: Transaction, kind: TaskKind) -> None:
    """Archives a group's unstarted members with it, and restores them when it is queued again."""
    for touched in list(transaction.touched.values()):
        row, before = touched.row, touched.before
        if before is None or touched.deleted or row.kind != kind:
            continue
        is_archived = row.status == Status.ARCHIVED
        is_back = row.status == Status.QUEUED and before.status not in ACTIVE
        if not (is_back or (is_archived and before.status is not Status.ARCHIVED)):
            continue
        for member in members(transaction.session, row.id):
            if member.outcome == Status.QUEUED and (member.status == Status.ARCHIVED) != is_archived:
                transaction.move(
                    transaction.task(member.id), Status.ARCHIVED if is_archived else Status.QUEUED
                )
                withdraw_items(transaction, member.id)
                member.over_budget = False
