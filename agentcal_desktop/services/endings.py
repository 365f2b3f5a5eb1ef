"""What the end of a run means for its task: go on, try again, wait, or fail."""

from dataclasses import asdict
from datetime import UTC, datetime

from sqlmodel import col, func, select

from agentcal_desktop.domain.config import Config
from agentcal_desktop.domain.retries import USAGE_LIMIT_WAIT, backoff, is_retryable
from agentcal_desktop.domain.states import Delivery, Fault, Outcome, Phase, Purpose, Status
from agentcal_desktop.runner.protocol import Result, State
from agentcal_desktop.services.agent_health import RECHECK_AFTER_REFUSED_LOGIN, Health
from agentcal_desktop.services.agents import announce
from agentcal_desktop.services.inbox import OPEN, close_item
from agentcal_desktop.services.launches import earlier_usage
from agentcal_desktop.store.snapshots import message_record, run_record
from agentcal_desktop.store.tables import AgentRow, InboxRow, MessageRow, RunRow, TaskRow
from agentcal_desktop.store.transaction import Transaction

KILLED = "Killed on request."


def settle(transaction: Transaction, run: RunRow, result: Result, config: Config, health: Health) -> None:
    task = transaction.task(run.task_id)
    _close_run(transaction, run, result, task.kill_requested)
    error = run.error or f"The run ended: {result.outcome.replace('_', ' ')}."
    if run.purpose == Purpose.SETUP:
        error = f"The project's setup command failed. {error}"
    agent = transaction.session.get(AgentRow, run.agent_id) if run.agent_id else None

    if task.kill_requested:
        fail(transaction, task, KILLED)
    elif result.outcome is Outcome.SUCCEEDED:
        task.phase = Phase.AGENT if run.purpose == Purpose.SETUP else Phase.DELIVER
        task.result = _storable(result.message) or task.result if agent else task.result
        if agent and run.purpose == Purpose.FOLLOW_UP:
            _give_up_on_messages(transaction, task, sent_before=run.started_at)
    elif agent and result.outcome is Outcome.USAGE_LIMITED:
        stated = datetime.fromtimestamp(result.resets_at, UTC) if result.resets_at else None
        agent.limited_until = (
            stated if stated and stated > run.started_at else transaction.now + USAGE_LIMIT_WAIT
        )
        announce(transaction, agent)
        transaction.move(task, Status.QUEUED)
    elif agent and result.fault is Fault.LOGIN:
        health.take_offline(transaction, agent, error, RECHECK_AFTER_REFUSED_LOGIN)
        transaction.move(task, Status.QUEUED)
    elif is_retryable(result.outcome, result.fault) and task.retry_count < task.max_retries:
        transaction.move(task, Status.QUEUED)
        task.retry_at = transaction.now + backoff(config.retry_backoff_seconds, min(task.retry_count, 20))
        task.retry_count += 1
    else:
        if agent and result.outcome is Outcome.COULD_NOT_START:
            health.check_soon(agent.id)
        fail(transaction, task, error)


def fail(transaction: Transaction, task: TaskRow, error: str) -> None:
    task.error = error
    _end(transaction, task, Status.FAILED)


def complete(transaction: Transaction, task: TaskRow) -> None:
    task.phase = task.error = None
    _end(transaction, task, Status.COMPLETED)


def pending_messages(transaction: Transaction, task: TaskRow) -> list[MessageRow]:
    pending = select(MessageRow).where(MessageRow.task_id == task.id, MessageRow.delivery == Delivery.PENDING)
    return list(transaction.session.exec(pending))


def set_delivery(transaction: Transaction, message: MessageRow, delivery: Delivery) -> None:
    message.delivery = delivery
    transaction.emit("message:updated", message.task_id, message=message_record(message))


def record_usage(transaction: Transaction, run: RunRow, state: State) -> None:
    """The CLIs count a whole conversation; a run is charged what it added."""
    run.conversation_id = state.conversation_id
    before = asdict(earlier_usage(transaction.session, run, state.conversation_id))
    for name, total in asdict(state.usage).items():
        if total is not None:
            setattr(run, name, max(0, round(total - (before[name] or 0), 8)))
    sums = select(func.sum(col(RunRow.input_tokens) + col(RunRow.output_tokens)), func.sum(RunRow.cost_usd))
    task = transaction.task(run.task_id)
    task.tokens, task.cost_usd = transaction.session.exec(sums.where(RunRow.task_id == task.id)).one()


def _close_run(transaction: Transaction, run: RunRow, result: Result, killed: bool) -> None:
    run.outcome = Outcome.KILLED if killed and result.outcome is not Outcome.SUCCEEDED else result.outcome
    run.error = _storable(result.error or "") or None
    run.ended_at = max(run.started_at, min(transaction.now, datetime.fromtimestamp(result.ended_at, UTC)))
    transaction.count_run(run)
    transaction.emit("run:updated", run.task_id, run=run_record(run))
    for item in transaction.session.exec(select(InboxRow).where(InboxRow.run_id == run.id, OPEN)).all():
        close_item(transaction, item)


def _end(transaction: Transaction, task: TaskRow, status: Status) -> None:
    transaction.move(task, status)
    since = task.started_at or transaction.now
    runs = transaction.session.exec(
        select(RunRow).where(RunRow.task_id == task.id, RunRow.started_at >= since)
    ).all()
    seconds = sum((run.ended_at - run.started_at).total_seconds() for run in runs if run.ended_at)
    task.actual_duration_min = round(seconds / 60, 3) if runs else None
    task.completed_at, task.retry_at = transaction.now, None
    _give_up_on_messages(transaction, task, sent_before=transaction.now)


def _give_up_on_messages(transaction: Transaction, task: TaskRow, sent_before: datetime) -> None:
    for message in pending_messages(transaction, task):
        if message.created_at <= sent_before:
            set_delivery(transaction, message, Delivery.UNDELIVERED)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")
