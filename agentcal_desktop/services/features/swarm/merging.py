"""Applies a registry's record to its task. Only fields that changed are applied, so the user's edits stay."""

from datetime import datetime
from typing import Any

from sqlmodel import col, func, select

from agentcal_desktop.domain import registry_words
from agentcal_desktop.domain.phases import Trigger
from agentcal_desktop.domain.registry import Entry
from agentcal_desktop.domain.registry_values import word
from agentcal_desktop.domain.states import (
    ACTIVE,
    EndReason,
    Outcome,
    Purpose,
    SlotUse,
    Status,
    TaskKind,
)
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.inbox.service import withdraw_items
from agentcal_desktop.services.tasks.messages import give_up_on_messages
from agentcal_desktop.services.tasks.transitions import STOPPED, fail
from agentcal_desktop.store.tables import RunRow, TaskRow
from agentcal_desktop.store.task_details import SwarmDetails
from agentcal_desktop.store.transaction import Transaction

LEFT = Text("It left the swarm's registry without a result.")
# Fields that the user may edit. Each follows the registry only while it has the registry's last value.
_SHARED = ("title", "description", "priority", "agent_type", "max_retries")
_REPORTED = (
    "external_status",
    "branch",
    "tmux_session",
    "worktree_path",
    "log_path",
    "pr_number",
    "pr_url",
    "ci_status",
    "reviews",
    "retry_count",
)
_AT_WORK = (Status.RUNNING, Status.PR_OPEN)


def values_of(entry: Entry) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in (*_SHARED, *_REPORTED, "status")}


def new_task(transaction: Transaction, entry: Entry, project_id: str) -> tuple[TaskRow, RunRow | None]:
    """Creates a task and its run from a new record. A task that has already ended is not unseen or announced."""
    task = TaskRow(
        **{name: value for name, value in values_of(entry).items() if value is not None},
        kind=TaskKind.SWARM,
        project_id=project_id,
        external_id=entry.external_id,
        hold=entry.status is Status.QUEUED,
        started_at=entry.started_at,
        created_at=entry.created_at or entry.started_at or entry.completed_at or transaction.now,
        updated_at=transaction.now,
    )
    transaction.add_task(task)
    if entry.status is Status.QUEUED:
        return task, None
    run = RunRow(task_id=task.id, number=1, purpose=Purpose.AGENT, started_at=task.created_at)
    run.started_at = entry.started_at or entry.completed_at or entry.updated_at or transaction.now
    if entry.status is Status.RUNNING:
        transaction.advance(task, Trigger.RESUMED)
        task.slot = SlotUse.HELD
        return task, run
    outcome = entry.status
    if outcome is Status.ARCHIVED:
        outcome = task.archived_from = Status.FAILED if entry.error else Status.COMPLETED
        SwarmDetails.of(task).archived_by_swarm = True
    ended = entry.completed_at or entry.updated_at
    _set_ending(task, entry, outcome, ended or run.started_at)
    _end_run(transaction, run, _run_outcome(task, entry), ended or run.started_at, task.error)
    if ended and entry.started_at:
        task.actual_duration_min = _minutes(run)
    return task, run


def update_task(transaction: Transaction, task: TaskRow, entry: Entry, seen: dict[str, Any]) -> None:
    for name, value in values_of(entry).items():
        if value == seen.get(name) or (value is None and name != "ci_status"):
            continue
        if name == "retry_count":  # a new record knows nothing of the user's retries
            task.retry_count = max(task.retry_count, value)
        elif name in _REPORTED or (name in _SHARED and getattr(task, name) == seen.get(name)):
            setattr(task, name, value)
    if entry.status != seen.get("status"):
        _follow_status(transaction, task, entry, seen.get("status"))


def take_over(task: TaskRow, entry: Entry) -> None:
    """Copies the id and agent type from the record of a task that AgentCal spawned."""
    if entry.external_id:
        set_swarm_id(task, entry.external_id)
    task.agent_type = entry.agent_type or task.agent_type


def set_swarm_id(task: TaskRow, swarm_id: str | None) -> None:
    SwarmDetails.of(task).swarm_id = swarm_id
    if not task.source_url:  # an issue keeps the id that its source gave it
        task.external_id = swarm_id


def swarm_id_of(task: TaskRow) -> str | None:
    details = SwarmDetails.of(task)
    return details.swarm_id if "swarm_id" in details.model_fields_set else task.external_id


def give_up(transaction: Transaction, task: TaskRow, error: str, outcome: Outcome = Outcome.LOST) -> None:
    """Ends a running task for a reason of AgentCal's own."""
    if task.kill_requested:
        error, outcome = STOPPED, Outcome.KILLED
    if run := live_run(transaction, task):
        _end_run(transaction, run, outcome, transaction.now, error)
    fail(transaction, task, error, EndReason.STOPPED if task.kill_requested else EndReason.ERROR)
    transaction.advance(task, Trigger.RESET)


def live_run(transaction: Transaction, task: TaskRow) -> RunRow | None:
    live = select(RunRow).where(RunRow.task_id == task.id, col(RunRow.outcome).is_(None))
    return transaction.session.exec(live).first()


def begin_run(transaction: Transaction, task: TaskRow, at: datetime) -> RunRow:
    last = transaction.session.exec(select(func.max(RunRow.number)).where(RunRow.task_id == task.id)).one()
    run = RunRow(
        task_id=task.id, number=(last or 0) + 1, purpose=Purpose.AGENT, agent_id=task.agent_id, started_at=at
    )
    transaction.session.add(run)
    return run


def _follow_status(transaction: Transaction, task: TaskRow, entry: Entry, seen_status: str | None) -> None:
    """Applies the record's status. A registry jumps freely, so the table of legal transitions does not apply."""
    target, run = entry.status, live_run(transaction, task)
    about_to_spawn = task.status == Status.RUNNING and run is None
    retried = task.status == Status.QUEUED and seen_status not in (Status.QUEUED, None)
    if (about_to_spawn or retried) and target not in _AT_WORK:
        return  # the old record's end must not cancel the user's retry
    if task.status == Status.ARCHIVED and not SwarmDetails.of(task).archived_by_swarm:
        if target in (Status.COMPLETED, Status.FAILED) and target != task.archived_from:
            task.archived_from = target
            _set_ending(task, entry, target, entry.completed_at or transaction.now)
        return
    if target == task.status and not about_to_spawn:
        return
    if target is Status.RUNNING:
        _resume(transaction, task, entry)
    else:
        _settle(transaction, task, entry, run)
    task.status, task.waiting = target, None
    SwarmDetails.of(task).archived_by_swarm = target is Status.ARCHIVED


def _resume(transaction: Transaction, task: TaskRow, entry: Entry) -> None:
    since = entry.started_at if task.status == Status.QUEUED and not task.completed_at else None
    if since:
        task.started_at = since
    task.started_at = task.started_at or transaction.now
    transaction.advance(task, Trigger.RESUMED)
    task.slot, task.hold, task.unseen = SlotUse.HELD, False, False
    task.completed_at = task.actual_duration_min = task.error = task.end_reason = task.archived_from = None
    begin_run(transaction, task, since or transaction.now)


def _settle(transaction: Transaction, task: TaskRow, entry: Entry, run: RunRow | None) -> None:
    outcome, before = entry.status, task.outcome
    if outcome is Status.ARCHIVED:
        delivered = (task.pr_url or task.pr_number) and not entry.error
        outcome = before if before not in _AT_WORK else Status.COMPLETED if delivered else Status.FAILED
    task.archived_from = outcome if entry.status is Status.ARCHIVED else None
    at = entry.completed_at or transaction.now
    was_asked_to_stop = task.kill_requested or task.end_reason is EndReason.STOPPED
    if before is Status.QUEUED and outcome is not Status.QUEUED:  # the task ran between two readings
        task.started_at = entry.started_at or task.started_at
        run = begin_run(transaction, task, task.started_at or at)
    if outcome is not before:
        _set_ending(task, entry, outcome, at)
        if task.kill_requested and outcome is Status.FAILED:
            task.error, task.end_reason = STOPPED, EndReason.STOPPED
    if run:
        _end_run(transaction, run, _run_outcome(task, entry), at, task.error)
        runs = transaction.session.exec(select(RunRow).where(RunRow.task_id == task.id)).all()
        task.actual_duration_min = sum(
            _minutes(one) for one in runs if one.started_at >= (task.started_at or at)
        )
    task.hold = outcome is Status.QUEUED  # the swarm will restart the task itself
    is_expected = was_asked_to_stop and outcome is Status.FAILED
    task.unseen = entry.status not in (Status.QUEUED, Status.ARCHIVED) and not is_expected
    transaction.advance(task, Trigger.RESET)
    task.slot, task.kill_requested = None, False
    give_up_on_messages(transaction, task, transaction.now)
    withdraw_items(transaction, task.id)


def _set_ending(task: TaskRow, entry: Entry, outcome: Status, at: datetime) -> None:
    task.completed_at = None if outcome in ACTIVE else at
    if outcome is Status.FAILED:
        task.error = (
            entry.error
            or entry.note
            or Text(
                'The swarm reports "{external_status}".', external_status=entry.external_status or outcome
            )
        )
        is_killed = word(entry.external_status or "") in registry_words.KILLED
        task.end_reason = EndReason.STOPPED if is_killed else EndReason.ERROR
    else:
        task.error, task.end_reason, task.result = None, None, entry.note or task.result


def _run_outcome(task: TaskRow, entry: Entry) -> Outcome:
    if task.end_reason is EndReason.STOPPED:
        return Outcome.KILLED
    return Outcome.FAILED if task.error or entry.status is Status.QUEUED else Outcome.SUCCEEDED


def _end_run(
    transaction: Transaction, run: RunRow, outcome: Outcome, at: datetime, error: str | None
) -> None:
    run.outcome, run.error, run.ended_at = outcome, error, max(at, run.started_at)
    transaction.count_run(run)


def _minutes(run: RunRow) -> float:
    return round(((run.ended_at or run.started_at) - run.started_at).total_seconds() / 60, 3)
