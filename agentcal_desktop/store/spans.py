"""Where a task lies in time, kept in indexed columns so that a week is found without reading the year."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, String, and_, cast, or_
from sqlmodel import col

from agentcal_desktop.domain.states import Status
from agentcal_desktop.store.tables import TaskRow, utc_now

# A short span ends soon after it starts, which bounds the search for it on both sides.
_LONGEST_SHORT_SPAN = timedelta(hours=12)


def place(row: TaskRow, estimate_min: int) -> None:
    if row.completed_at:
        end = row.completed_at
        start = min(row.started_at or end, end)
    else:
        planned = row.scheduled_at if row.status == Status.QUEUED else None
        start = planned or row.started_at or row.scheduled_at or row.created_at
        end = start + timedelta(minutes=row.actual_duration_min or estimate_min)
    row.span_start, row.span_end, row.long_span = start, end, end - start > _LONGEST_SHORT_SPAN


def overlapping(start: datetime, end: datetime) -> ColumnElement[bool]:
    span_start, span_end, long = col(TaskRow.span_start), col(TaskRow.span_end), col(TaskRow.long_span)
    reaches = or_(span_end > start, span_start >= start)  # an instant at midnight belongs to the new day
    places = [
        and_(long.is_(False), span_end.between(start, end + _LONGEST_SHORT_SPAN), reaches),
        and_(long.is_(True), span_end > start),
    ]
    if start <= utc_now():
        places.append(col(TaskRow.status) == Status.RUNNING)  # a running task reaches the present
    # The cast keeps SQLite from scanning the index of starts, which is open towards the past.
    return and_(or_(*places), cast(span_start, String) < end.strftime("%Y-%m-%d %H:%M:%S"))


def ending(start: ColumnElement[datetime], end: ColumnElement[datetime]) -> ColumnElement[bool]:
    span_end = col(TaskRow.span_end)
    return and_(col(TaskRow.long_span).in_([False, True]), span_end >= start, span_end < end)
