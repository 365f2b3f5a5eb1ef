"""A run takes no slot while it waits for the person, so it needs one again before it is given the answer.

Its task keeps `SlotUse.HELD`, which says that a process is alive, and has a reason to wait until its turn.
"""

from agentcal_desktop.domain.plan import ANSWERED
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Phase, SlotUse
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.transaction import Transaction


def awaits_slot(task: Task | TaskRow) -> bool:
    return task.slot == SlotUse.HELD and task.phase == Phase.AGENT and task.waiting is not None


def ask_for_slot(transaction: Transaction, task: TaskRow) -> None:
    """Queues an answered run for a slot, unless the run has another request open."""
    if task.slot == SlotUse.HELD and task.phase == Phase.AGENT and not task.needs_you:
        transaction.set_waiting(task, ANSWERED)


def leave_line(transaction: Transaction) -> None:
    """Takes a task whose agent finished without its answer out of the line of answered runs.

    The task's next phase then asks for a slot in the usual way.
    """
    for touched in transaction.touched.values():
        row, before = touched.row, touched.before
        if before and awaits_slot(before) and row.slot == SlotUse.HELD and row.phase != Phase.AGENT:
            row.slot = SlotUse.WANTED
