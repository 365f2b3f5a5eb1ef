"""What waits for the person."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from agentcal_desktop.domain.errors import Conflict, Invalid, NotFound
from agentcal_desktop.domain.records import PERSON, Caller, Event, InboxItem
from agentcal_desktop.domain.states import ItemKind, TaskKind
from agentcal_desktop.runner.protocol import APPROVE_FOR_TASK, REJECT
from agentcal_desktop.services.answered_runs import ask_for_slot, leave_line
from agentcal_desktop.services.background import Background
from agentcal_desktop.services.settings import Settings
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.snapshots import inbox_record
from agentcal_desktop.store.tables import InboxRow, TaskRow, utc_now
from agentcal_desktop.store.transaction import Transaction

OPEN = col(InboxRow.answered_at).is_(None)
OPEN_COUNT = select(func.count()).select_from(InboxRow).where(OPEN)

_PARTS = (TaskKind.STAGE, TaskKind.REVIEW)
UNATTENDED = "Nobody was there to answer. Go on without this if you can."


class Inbox:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._wake = asyncio.Event()
        # What an answer does, in the transaction that records it. A `Refusal` leaves the item open.
        self.handlers: dict[str, Callable[[Transaction, InboxRow], None]] = {ItemKind.APPROVAL: _grant}
        store.before_task_events.append(leave_line)

    def start(self, background: Background) -> None:
        self._flag_wholes()
        self._store.listeners.append(self._hear)
        background.repeat("Declining approvals", self._decline_overdue, self._wake)

    def open_items(self, task_id: str | None = None) -> list[InboxItem]:
        with self._store.read() as session:
            return [inbox_record(row) for row in open_rows(session, task_id)]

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
            chosen = next((one for one in item.options if one.casefold() == answer.strip().casefold()), None)
            if not (chosen or (item.kind == ItemKind.QUESTION and answer.strip())):
                raise Invalid(f"answer: must be one of {', '.join(item.options)}.")
            close_item(transaction, item, chosen or answer, comment)
            if handler := self.handlers.get(item.kind):
                handler(transaction, item)
        return inbox_record(item)

    def _flag_wholes(self) -> None:
        """An older version flagged the stage that waited, but not its pipeline."""
        of_parts = select(InboxRow).join(TaskRow).where(OPEN, col(TaskRow.kind).in_(_PARTS))
        with self._store.write() as transaction:
            for item in transaction.session.exec(of_parts).all():
                _flag_task(transaction, item)

    def _hear(self, events: list[Event]) -> None:
        if any(event.event in ("inbox:created", "config:updated") for event in events):
            self._wake.set()

    async def _decline_overdue(self) -> datetime | None:
        if (minutes := self._settings.config.decline_approvals_after_min) is None:
            return None
        for item in self.open_items():
            if item.kind is ItemKind.APPROVAL:
                if (due := item.created_at + timedelta(minutes=minutes)) > utc_now():
                    return due
                with self._store.write() as transaction:
                    close_item(
                        transaction, transaction.session.get_one(InboxRow, item.id), REJECT, UNATTENDED
                    )
        return None


def open_rows(session: Session, task_id: str | None = None, *kinds: ItemKind) -> list[InboxRow]:
    wanted = select(InboxRow).where(OPEN).order_by(col(InboxRow.created_at))
    if kinds:
        wanted = wanted.where(col(InboxRow.kind).in_(kinds))
    return list(session.exec(wanted.where(InboxRow.task_id == task_id) if task_id else wanted))


def open_item(transaction: Transaction, item: InboxRow) -> None:
    transaction.session.flush()  # its task may be new
    # One scan can find hundreds of proposals, and the person is told of the first.
    others = select(InboxRow.id).where(OPEN, InboxRow.kind == ItemKind.PROPOSAL).limit(1)
    is_news = item.kind != ItemKind.PROPOSAL or transaction.session.exec(others).first() is None
    transaction.session.add(item)
    _flag_task(transaction, item)
    transaction.emit("inbox:created", item.task_id, item=inbox_record(item), is_news=is_news)


def close_item(
    transaction: Transaction, item: InboxRow, answer: str | None = None, comment: str | None = None
) -> None:
    """Without an answer, the item is withdrawn."""
    item.answer, item.comment, item.answered_at = answer, comment, transaction.now
    _flag_task(transaction, item)
    if answer and item.request_id and item.task_id:
        ask_for_slot(transaction, transaction.task(item.task_id))
    transaction.emit("inbox:answered", item.task_id, item=inbox_record(item))


def withdraw_items(transaction: Transaction, task_id: str, *kinds: ItemKind) -> None:
    for item in open_rows(transaction.session, task_id, *kinds):
        close_item(transaction, item)


def _flag_task(transaction: Transaction, item: InboxRow) -> None:
    """A task also needs the person while one of its stages or reviews does. Counts go by items, not by this."""
    task_id = item.task_id
    while task_id:
        task = transaction.task(task_id)
        parts = select(TaskRow.id).filter_by(parent_id=task_id, needs_you=True)
        part = transaction.session.exec(parts.where(col(TaskRow.kind).in_(_PARTS))).first()
        task.needs_you = bool(part or open_rows(transaction.session, task_id))
        task_id = task.parent_id if task.kind in _PARTS else None


def _grant(transaction: Transaction, item: InboxRow) -> None:
    if item.answer == APPROVE_FOR_TASK and item.task_id:
        task = transaction.task(item.task_id)
        task.granted = [*(task.granted or ()), item.data["key"]]
