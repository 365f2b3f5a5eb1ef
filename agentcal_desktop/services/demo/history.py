"""The demo's made-up past: weeks of finished tasks, with no branches and no logs."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from agentcal_desktop.domain.days import instant, local_day
from agentcal_desktop.domain.events import TaskCompleted, TaskFailed
from agentcal_desktop.domain.records import Agent, Project
from agentcal_desktop.domain.states import EndReason, Purpose, Status
from agentcal_desktop.services.demo.runs import add_run
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.transaction import Transaction

DAYS_OF_HISTORY = 35
_MOST_A_DAY = 9
_FAULTS = ("Checks failed 3 times", "The run timed out", "Two tests still fail")
_PAST_WORK = (
    ("Cache the forecast", "A forecast is now kept for ten minutes, by station."),
    ("Round wind speeds", "Speeds are rounded once, when they are printed."),
    ("Add a --units flag", "The flag takes metric or imperial, and metric is the default."),
    ("Retry on a timeout", "A silent station is asked three times, with a growing pause."),
    ("Document the format", "The README now describes each column of stations.csv."),
    ("Split out the parser", "Parsing has a module of its own, and the client only fetches."),
    ("Test across midnight", "Added six cases. One found a reading filed under the wrong day."),
    ("Rotate the logs", "A log is kept for a week, and then removed."),
    ("Show sunrise times", "Sunrise and sunset are worked out from the station's position."),
    ("Drop the old exporter", "Nothing called it. Removed it with its tests."),
    ("Speed up the table", "The hourly table reads the file once, not once a row."),
    ("Translate the help", "The help text now follows the system's language."),
    ("Allow missing rain data", "A station with no rain gauge shows a dash, not zero."),
    ("Align the numbers", "Numbers line up on their decimal points."),
    ("Flag stale readings", "A reading over an hour old is marked with its age."),
    ("Sort the stations", "Stations are listed by name, whatever the file's order."),
    ("Add a frost warning", "The report warns when a station is at or below zero."),
    ("Show the pressure trend", "An arrow compares each reading with that of three hours ago."),
    ("Colour the warnings", "Warnings are red in a terminal, and plain when piped."),
    ("Fix the time zones", "A reading's time is now the station's own."),
    ("Add a --quiet flag", "With it, only warnings are printed."),
    ("Compress old readings", "Files over a month old are gzipped, and still read."),
    ("Check station names", "A duplicate name is refused, with both of its lines."),
    ("Show the daily high", "Each station lists its highest and lowest since midnight."),
    ("Log slow stations", "A reply that takes over two seconds is logged."),
    ("Read a config file", "Options can now be kept in weather.toml."),
    ("Add type hints", "Every function is annotated, and the type checker passes."),
    ("Total the week's rain", "The report ends with seven days of rainfall."),
    ("Handle leap days", "Yearly averages no longer skip 29 February."),
)


def write_history(
    engine: Engine, project: Project, agents: list[Agent], since: datetime, until: datetime
) -> None:
    """Writes made-up tasks around the clock, so that the calendar has something to show at any hour."""
    with engine.store.write() as transaction:
        for chance, start, minutes, work in _work_periods(engine, since, until):
            error = chance.choice(_FAULTS) if chance.random() < 0.1 else None
            task = add_ended(transaction, project, chance.choice(agents), work, start, minutes, error)
            if not error:  # with no branch, the task offers no actions such as a revert
                task.merged_at = task.completed_at
            if transaction.now - start < timedelta(days=1):
                announce(transaction, task)


def _work_periods(
    engine: Engine, since: datetime, until: datetime
) -> Iterator[tuple[random.Random, datetime, int, tuple[str, str]]]:
    zone = engine.store.zone
    day = local_day(since, zone)
    while day <= local_day(until, zone):
        chance = random.Random(day.toordinal())
        minute = chance.randrange(15, 120, 15)
        for turn in range(_MOST_A_DAY):
            work = _PAST_WORK[(day.toordinal() * _MOST_A_DAY + turn) % len(_PAST_WORK)]
            minutes = chance.randrange(45, 135, 15)
            start = instant(day, min(minute, 24 * 60), zone)
            if minute + minutes < 24 * 60 and since <= start <= until - timedelta(minutes=minutes):
                yield chance, start, minutes, work
            minute += minutes + chance.randrange(30, 165, 15)
        day += timedelta(days=1)


def announce(transaction: Transaction, task: TaskRow) -> None:
    """Has an ended task counted in the summary of what happened."""
    record = transaction.snapshot(task)
    transaction.emit(TaskFailed(record, task.error) if task.error else TaskCompleted(record), task.id)


def add_ended(
    transaction: Transaction,
    project: Project,
    agent: Agent,
    work: tuple[str, str],
    start: datetime,
    minutes: int,
    error: str | None = None,
) -> TaskRow:
    title, result = work
    outcome: dict[str, Any] = {"cost_usd": minutes / 60, "error": error, "result": None if error else result}
    task = TaskRow(
        title=title,
        description="Made-up history for the demo. It has no branch and no log.",
        status=Status.FAILED if error else Status.COMPLETED,
        end_reason=EndReason.ERROR if error else None,
        project_id=project.id,
        agent_id=agent.id,
        agent_type=agent.type,
        created_at=start,
        started_at=start,
        completed_at=start + timedelta(minutes=minutes),
        actual_duration_min=minutes,
        **outcome,
    )
    transaction.add_task(task)
    transaction.session.flush()
    run = add_run(transaction, task, 1, Purpose.AGENT, start, minutes, **outcome)
    task.tokens = (run.input_tokens or 0) + (run.output_tokens or 0)
    return task
