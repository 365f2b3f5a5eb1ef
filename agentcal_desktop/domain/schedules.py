"""Schedules, their firings, and what to do about those that are overdue."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import islice, takewhile

from agentcal_desktop.domain.recurrence import Recurrence, latest
from agentcal_desktop.domain.text import Text

CATCH_UP_WITHIN = timedelta(days=7)
MOST_COUNTED = 1000  # the most missed firings that one record counts
_ON_TIME_WITHIN = timedelta(minutes=1)


class FiringKind(StrEnum):
    ON_TIME = "on_time"
    CAUGHT_UP = "caught_up"
    BY_HAND = "by_hand"
    # Kinds of skipped firing:
    MISSED = "missed"
    TOO_OLD = "too_old"
    STILL_ACTIVE = "still_active"
    REFUSED = "refused"  # the firing's task could not be created


SKIP_REASONS = {
    FiringKind.MISSED: Text("Missed: the computer was asleep, or AgentCal was not running."),
    FiringKind.TOO_OLD: Text("Missed more than seven days ago, which is too long to catch up."),
    FiringKind.STILL_ACTIVE: Text("Its last task was still active."),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    id: str
    name: str
    cron_expr: str | None
    interval_seconds: int | None
    timezone: str
    explanation: str
    description: str
    enabled: bool
    agent_id: str | None
    project_id: str | None
    scratch: bool
    pipeline_template: str | None
    wake_offset_seconds: int
    timeout_seconds: int | None
    targets: list[str]  # names of notification channels
    catch_up: bool
    skip_while_active: bool
    trusted: bool
    next_run_at: datetime | None  # the set time; the run starts `wake_offset_seconds` before
    last_run_at: datetime | None
    last_task_id: str | None
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Firing:
    """One that happened, or was skipped."""

    id: int
    schedule_id: str
    due_at: datetime
    kind: FiringKind
    skipped: bool
    reason: str | None
    count: int  # missed firings in a row share a record, which has the time of the first
    task_id: str | None
    created_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class ComingFiring:
    id: str  # the id of the firing's slot in the forecast
    schedule_id: str
    name: str
    agent_id: str | None
    project_id: str | None
    start: datetime
    end: datetime


@dataclass(frozen=True, slots=True)
class Preview:
    explanation: str
    times: list[datetime]


@dataclass(frozen=True, slots=True)
class Overdue:
    due_at: datetime  # the one firing that may still run
    kind: FiringKind
    missed: int  # the number of firings before `due_at`


def overdue(
    recurrence: Recurrence, first: datetime, now: datetime, early: timedelta, catch_up: bool
) -> Overdue:
    """Judges the firings from `first` on that should have started by now. Only the last of them can run."""
    due_at = latest(recurrence, first, now + early)
    missed = sum(1 for _ in islice(takewhile(due_at.__gt__, starting_at(recurrence, first)), MOST_COUNTED))
    if now - due_at <= _ON_TIME_WITHIN:
        kind = FiringKind.ON_TIME
    elif not catch_up:
        kind = FiringKind.MISSED
    else:
        kind = FiringKind.CAUGHT_UP if now - due_at <= CATCH_UP_WITHIN else FiringKind.TOO_OLD
    return Overdue(due_at, kind, missed)


def starting_at(recurrence: Recurrence, moment: datetime) -> Iterator[datetime]:
    return recurrence.after(moment - timedelta.resolution)
