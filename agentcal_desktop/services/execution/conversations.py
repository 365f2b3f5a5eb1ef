"""Which conversation a task's agent goes on with. A contest takes over that of the attempt that is picked."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlmodel import Session, col, select

from agentcal_desktop.domain.states import Outcome
from agentcal_desktop.runner.protocol import Usage
from agentcal_desktop.store.tables import RunRow, TaskRow
from agentcal_desktop.store.task_details import HandoverDetails


def last_conversation(task: TaskRow, earlier: Sequence[RunRow], agent_id: str | None) -> str | None:
    handed = HandoverDetails.of(task)
    own = (
        run.conversation_id for run in reversed(_since_handover(task, earlier)) if run.agent_id == agent_id
    )
    return next(filter(None, own), handed.conversation_id if handed.agent_id == agent_id else None)


def has_finished_a_turn(task: TaskRow, runs: Sequence[RunRow]) -> bool:
    """Whether the agent's last turn succeeded. Only finished work is handed over."""
    if last := next((run for run in reversed(_since_handover(task, runs)) if run.agent_id), None):
        return last.outcome == Outcome.SUCCEEDED
    return HandoverDetails.of(task).agent_id is not None


def earlier_usage(session: Session, run: RunRow, conversation_id: str | None) -> Usage:
    """Gives what earlier runs used in this conversation."""
    task = session.get_one(TaskRow, run.task_id)
    return _usage(task, [one for one in _runs(session, task) if one.number < run.number], conversation_id)


def hand_over_conversation(session: Session, giver: TaskRow, taker: TaskRow) -> None:
    runs = _runs(session, giver)
    conversation_id = last_conversation(giver, runs, giver.agent_id)
    handed = HandoverDetails.of(taker)
    handed.after_run = max((run.number for run in _runs(session, taker)), default=0)
    handed.agent_id, handed.conversation_id = giver.agent_id, conversation_id
    handed.usage = asdict(_usage(giver, runs, conversation_id))


def _usage(task: TaskRow, runs: Sequence[RunRow], conversation_id: str | None) -> Usage:
    if not conversation_id:
        return Usage()
    handed = HandoverDetails.of(task)
    parts = [vars(run) for run in _since_handover(task, runs) if run.conversation_id == conversation_id]
    parts += [handed.usage] * (handed.conversation_id == conversation_id)
    totals = {}
    for name in ("input_tokens", "output_tokens", "cost_usd"):
        if known := [value for part in parts if (value := part.get(name)) is not None]:
            totals[name] = sum(known)
    return Usage(**totals)


def _since_handover(task: TaskRow, runs: Sequence[RunRow]) -> list[RunRow]:
    after = HandoverDetails.of(task).after_run
    return [run for run in runs if run.number > after]


def _runs(session: Session, task: TaskRow) -> list[RunRow]:
    return list(session.exec(select(RunRow).where(RunRow.task_id == task.id).order_by(col(RunRow.number))))
