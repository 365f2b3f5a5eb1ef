"""What waits for the person."""

from sqlmodel import col, select

from agentcal_desktop.domain.errors import Conflict, Invalid, NotFound
from agentcal_desktop.domain.records import PERSON, Caller, InboxItem
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.snapshots import inbox_record
from agentcal_desktop.store.tables import InboxRow
from agentcal_desktop.store.transaction import Transaction


OPEN = col(InboxRow.answered_at).is_(None)


class Inbox:
    def __init__(self, store: Store) -> None:
        self._store = store

    def open_items(self, task_id: str | None = None) -> list[InboxItem]:
        wanted = select(InboxRow).where(OPEN).order_by(col(InboxRow.created_at))
        with self._store.read() as session:
            rows = session.exec(wanted.where(InboxRow.task_id == task_id) if task_id else wanted)
            return [inbox_record(row) for row in rows]

    def answer(
        self, item_id: str, answer: str, comment: str | None = None, caller: Caller = PERSON
    ) -> InboxItem:
        caller.require_trust("Answering for the person")
        with self._store.write(caller) as transaction:
            item = transaction.session.get(InboxRow, item_id)
            if item is None:
                raise NotFound(f"There is no inbox item with the id {item_id}.")
            if item.answered_at:
                raise Conflict("This no longer waits for an answer.")
            if answer.strip().lower() not in item.options:
                raise Invalid(f"answer: must be one of {', '.join(item.options)}.")
            close_item(transaction, item, answer.strip().lower(), comment)
        return inbox_record(item)


def open_item(transaction: Transaction, item: InboxRow) -> None:
    transaction.session.add(item)
    _flag_task(transaction, item)
    transaction.emit("inbox:created", item.task_id, item=inbox_record(item))


def close_item(
    transaction: Transaction, item: InboxRow, answer: str | None = None, comment: str | None = None
) -> None:
    """Without an answer, the item is withdrawn."""
    item.answer, item.comment, item.answered_at = answer, comment, transaction.now
    _flag_task(transaction, item)
    transaction.emit("inbox:answered", item.task_id, item=inbox_record(item))


def _flag_task(transaction: Transaction, item: InboxRow) -> None:
    if item.task_id:
        still_open = transaction.session.exec(
            select(InboxRow.id).where(InboxRow.task_id == item.task_id, OPEN)
        )
        transaction.task(item.task_id).needs_you = bool(still_open.all())
