"""How long tasks have been worked on, over all their runs."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, col, select

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Phase, Status, TaskKind
from agentcal_desktop.store.tables import RunRow, TaskRow
from agentcal_desktop.store.task_details import ContestDetails


def minutes_worked(session: Session, tasks: Sequence[Task]) -> dict[str, float | None]:
    """Sums each task's ended runs, with those of its stages or its picked attempt.

    A running task's sum stops at its `started_at`, so that a clock can add the time since.
    A contest that awaits its pick has the time that its attempts took.
    """
    owners: dict[str, list[Task]] = {task.id: [task] for task in tasks}
    for task in tasks:
        workers = [task.picked_id] if task.kind.has_attempts and task.picked_id else []
        if task.kind.has_stages:
            workers += session.exec(select(TaskRow.id).filter_by(parent_id=task.id, kind=TaskKind.STAGE))
        for worker in workers:
            owners.setdefault(worker, []).append(task)
    runs = select(RunRow.task_id, RunRow.started_at, RunRow.ended_at).where(col(RunRow.task_id).in_(owners))
    sums: dict[str, float] = {}
    for task_id, start, end in session.exec(runs):
        for task in owners[task_id]:
            is_on_the_clock = task.status is Status.RUNNING and task.started_at and start >= task.started_at
            is_dropped = task_id == task.id and task.kind.has_attempts and _is_dropped(session, task, start)
            if end and not (is_on_the_clock or is_dropped):
                sums[task.id] = sums.get(task.id, 0) + (end - start).total_seconds() / 60
    sums = {task.id: sums[task.id] for task in tasks if task.id in sums and task.phase is not Phase.PICK}
    return {task.id: sums.get(task.id, task.actual_duration_min) for task in tasks}


def _is_dropped(session: Session, contest: Task, start: datetime) -> bool:
    """Whether the contest's run that began then worked on an attempt that is no longer picked."""
    details = session.exec(select(TaskRow.details).where(TaskRow.id == contest.id)).first()
    picks = [picked for moment, picked in ContestDetails.read(details).picks if picked and moment <= start]
    return bool(picks) and picks[-1] != contest.picked_id
