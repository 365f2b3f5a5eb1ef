"""What a run's log asks of the app: receipts, requests, proposals. Each takes effect once, however often read."""

from collections.abc import Callable
from typing import Any

from sqlmodel import select

from agentcal_desktop.domain.states import Delivery, ItemKind
from agentcal_desktop.runner.protocol import APPROVE, APPROVE_FOR_TASK, REJECT, Kind
from agentcal_desktop.runner.sandbox.policy import needs_of
from agentcal_desktop.runner.text import storable
from agentcal_desktop.services.inbox import close_item, open_item
from agentcal_desktop.services.messages import set_delivery
from agentcal_desktop.services.sandbox.asking import on_behalf_of_agent
from agentcal_desktop.store.tables import InboxRow, MessageRow, RunRow
from agentcal_desktop.store.transaction import Transaction

_MOST_PROPOSALS = 50


class Signals:
    def __init__(self) -> None:
        # By what is proposed. Each is given the agent's own fields, and may raise a `Refusal`.
        self.proposals: dict[str, Callable[[Transaction, RunRow, dict[str, Any]], None]] = {}

    def heed(self, transaction: Transaction, run: RunRow, line: dict[str, Any]) -> None:
        if line["kind"] == Kind.RECEIPT:
            message = transaction.session.get(MessageRow, line["id"])
            if message and message.delivery != Delivery.DELIVERED:
                message.run_number = run.number
                set_delivery(transaction, message, Delivery.DELIVERED)
        elif line["kind"] == Kind.PROPOSAL:
            taken = run.proposals or []
            if line["id"] not in taken and len(taken) < _MOST_PROPOSALS:
                self.proposals[line["what"]](transaction, run, line["fields"])
                run.proposals = [*taken, line["id"]]
        else:
            asked = select(InboxRow).where(InboxRow.run_id == run.id, InboxRow.request_id == line["id"])
            item = transaction.session.exec(asked).first()
            if line["kind"] == Kind.REQUEST and item is None:
                item = _request(run, line)
                if "needs" not in line or on_behalf_of_agent(transaction, item, needs_of(line["needs"])):
                    open_item(transaction, item)
                else:
                    transaction.session.add(item)
            elif line["kind"] == Kind.ANSWER and item and not item.answered_at:
                close_item(transaction, item)


def _request(run: RunRow, line: dict[str, Any]) -> InboxRow:
    is_approval = "key" in line
    return InboxRow(
        kind=ItemKind.APPROVAL if is_approval else ItemKind.QUESTION,
        options=[APPROVE, APPROVE_FOR_TASK, REJECT] if is_approval else line.get("options", []),
        data={"key": line["key"]} if is_approval else {},
        text=storable(line["text"]),
        task_id=run.task_id,
        run_id=run.id,
        request_id=line["id"],
    )
