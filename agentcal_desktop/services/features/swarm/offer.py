"""Asks, when a repository with a swarm is added, whether to use it."""

from agentcal_desktop.domain.events import InboxAnswered, ProjectDeleted, ProjectEvent, ProjectUpdated
from agentcal_desktop.domain.states import ItemKind
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.features.swarm.templates import find_swarm
from agentcal_desktop.services.inbox.service import close_item, open_item, open_rows
from agentcal_desktop.store.snapshots import project_record
from agentcal_desktop.store.tables import InboxRow, ProjectRow
from agentcal_desktop.store.transaction import Transaction

ACCEPT, DISMISS = "accept", "dismiss"


def offer_swarms(transaction: Transaction) -> None:
    if not transaction.has_emitted(InboxAnswered, ProjectEvent):
        return
    for event in transaction.events:
        if isinstance(event.payload, InboxAnswered):
            item = event.payload.item
            if item.answer == ACCEPT and "offered_swarm" in item.data:
                row = transaction.session.get_one(ProjectRow, item.data["project_id"])
                row.swarm_dir, row.updated_at = item.data["offered_swarm"], transaction.now
                transaction.emit(ProjectUpdated(project_record(row)))
        elif isinstance(event.payload, ProjectEvent):
            project = event.payload.project
            if project.swarm_dir or isinstance(event.payload, ProjectDeleted):
                withdraw_offer(transaction, project.id)
            elif project.created_at >= transaction.now and (folder := find_swarm(project.path)):
                text = Text(
                    "{name} has an agent swarm in {folder}. Accept to see its tasks here, and to run this "
                    "project's tasks through its scripts.",
                    name=project.name,
                    folder=folder.name,
                )
                data = {"project_id": project.id, "offered_swarm": str(folder.resolve())}
                open_item(
                    transaction,
                    InboxRow(kind=ItemKind.NOTICE, text=text, options=[ACCEPT, DISMISS], data=data),
                )


def withdraw_offer(transaction: Transaction, project_id: str) -> None:
    for notice in open_rows(transaction.session, None, ItemKind.NOTICE):
        if "offered_swarm" in notice.data and notice.data["project_id"] == project_id:
            close_item(transaction, notice)
