"""What runs cost, and whether some of them have no price."""

from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlmodel import Session, col

from agentcal_desktop.domain.costs import Cost
from agentcal_desktop.domain.states import PART_KINDS, Outcome, Purpose
from agentcal_desktop.store.tables import RunDayRow, RunRow, TaskRow

BY_AN_AGENT = col(RunRow.purpose).not_in([Purpose.SETUP, Purpose.CHECK])
# How many of the selected runs lack a price. An agent that never started has spent nothing.
UNPRICED = func.count().filter(
    BY_AN_AGENT,
    col(RunRow.cost_usd).is_(None),
    col(RunRow.outcome).is_distinct_from(Outcome.COULD_NOT_START),
)
_IS_PART = col(TaskRow.kind).in_(PART_KINDS)
_TOKENS = func.sum(col(RunRow.input_tokens) + col(RunRow.output_tokens))
_USAGE = select(_TOKENS, func.sum(RunRow.cost_usd), UNPRICED).select_from(RunRow)


def usage(session: Session, *conditions: ColumnElement[bool]) -> tuple[int | None, Cost]:
    """Gives the tokens and the cost of the runs that meet the conditions."""
    tokens, usd, unpriced = _one(session, _USAGE.where(*conditions))
    return tokens, Cost.of(usd, unpriced)


def day_usage(session: Session, today: date) -> tuple[int | None, Cost]:
    """Gives the tokens and the cost of the runs that ended today or are live."""
    sums = (func.sum(each) for each in (RunDayRow.tokens, RunDayRow.cost_usd, RunDayRow.unpriced))
    ended = _one(session, select(*sums).where(col(RunDayRow.day) == today))
    live = _one(session, _USAGE.where(col(RunRow.outcome).is_(None)))
    tokens, usd, unpriced = (
        None if first is None and second is None else (first or 0) + (second or 0)
        for first, second in zip(ended, live, strict=True)
    )
    return tokens, Cost.of(usd, unpriced)


def whole_cost(session: Session, task_id: str) -> Cost:
    return whole_usage(session, task_id)[1]


def whole_usage(session: Session, task_id: str) -> tuple[int | None, Cost]:
    """Gives the tokens and the cost of a task with its parts and theirs, such as stages and their reviews."""
    family = select(col(TaskRow.id)).where(col(TaskRow.id) == task_id).cte(recursive=True)
    family = family.union(select(col(TaskRow.id)).where(col(TaskRow.parent_id) == family.c.id, _IS_PART))
    return usage(session, col(RunRow.task_id).in_(select(family.c.id)))


def _one(session: Session, statement: Any) -> Any:
    return session.exec(statement).one()
