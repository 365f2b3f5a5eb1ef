"""Reading the daily roll-ups."""

from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, FromClause, Table, func, select, true
from sqlmodel import col

from agentcal_desktop.domain.states import ACTIVE, UNCOUNTED_KINDS, Status
from agentcal_desktop.domain.statistics import Tally
from agentcal_desktop.store.rollups import run_day, task_day
from agentcal_desktop.store.tables import TaskRow


def _sum(column: ColumnElement[Any], condition: ColumnElement[bool]) -> ColumnElement[Any]:
    return func.coalesce(func.sum(column).filter(condition), 0)


def _task_sums(rows: FromClause) -> list[ColumnElement[Any]]:
    completed, failed = (rows.c.outcome == outcome for outcome in (Status.COMPLETED, Status.FAILED))
    counts = [_sum(rows.c.tasks, completed), _sum(rows.c.tasks, failed)]
    return [*counts, _sum(rows.c.timed, completed), _sum(rows.c.minutes, completed)]


_TASK_SUMS = _task_sums(task_day)
_RUN_SUMS = [func.sum(run_day.c[name]) for name in ("runs", "tokens", "cost_usd", "unpriced")]


class Work(NamedTuple):
    """The sums of one agent's runs."""

    first_day: date
    minutes: float = 0
    runs: int = 0
    tokens: int | None = None
    cost_usd: float | None = None
    unpriced_runs: int = 0


def all_time(connection: Connection, project_id: str | None) -> tuple[dict[Status, int], Tally]:
    """Gives how many tasks have each status, and how they ended."""
    ended = [status for status in Status if status not in ACTIVE]
    # Grouping along the index first leaves only a handful of rows to test the conditions on.
    groups = [task_day.c[name] for name in ("outcome", "agent_id", "project_id", "status")]
    amounts = (func.sum(task_day.c[name]).label(name) for name in ("tasks", "timed", "minutes"))
    totals = select(*groups, *amounts).where(_of(task_day, project_id)).group_by(*groups).subquery()
    shares = [_sum(totals.c.tasks, totals.c.status == status) for status in ended]
    sums = connection.execute(select(*shares, *_task_sums(totals))).one()
    counts = dict.fromkeys(Status, 0) | dict(zip(ended, sums, strict=False))
    # The project is not in the condition, or SQLite would walk that project's whole history.
    keys = (col(TaskRow.status), col(TaskRow.project_id))
    active = (
        select(*keys, func.count())
        .where(col(TaskRow.status).in_(ACTIVE), col(TaskRow.kind).not_in(UNCOUNTED_KINDS))
        .group_by(*keys)
    )
    for status, project, count in connection.execute(active):
        if project_id in (None, project):
            counts[Status(status)] += count
    return counts, Tally(*sums[len(ended) :])


def by_day(connection: Connection, first: date, last: date, project_id: str | None) -> dict[date, Tally]:
    tasks, runs = (
        {
            row[0]: row[1:]
            for row in connection.execute(
                select(table.c.day, *sums)
                .where(table.c.day.between(first, last), _of(table, project_id))
                .group_by(table.c.day)
            )
        }
        for table, sums in ((task_day, _TASK_SUMS), (run_day, _RUN_SUMS))
    )
    return {day: Tally(*tasks.get(day, (0, 0, 0, 0)), *runs.get(day, ())) for day in tasks | runs}


def by_agent(connection: Connection, first: date, last: date, project_id: str | None) -> dict[str, Work]:
    rows = connection.execute(
        select(run_day.c.agent_id, func.min(run_day.c.day), func.sum(run_day.c.minutes), *_RUN_SUMS)
        .where(run_day.c.day.between(first, last), _of(run_day, project_id))
        .group_by(run_day.c.agent_id)
    )
    return {agent_id: Work(*sums) for agent_id, *sums in rows}


def _of(table: Table, project_id: str | None) -> ColumnElement[bool]:
    return true() if project_id is None else table.c.project_id == project_id
