"""The demo's made-up past: weeks of finished tasks, and two real branches that wait to be merged."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from agentcal_desktop.domain.days import instant, local_day
from agentcal_desktop.domain.events import TaskCompleted, TaskFailed
from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.domain.records import Agent, Finding, Project
from agentcal_desktop.domain.states import EndReason, Outcome, Purpose, Status, TaskKind
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.tasks.phase_policies import PhasePolicy
from agentcal_desktop.store.tables import RunRow, TaskRow
from agentcal_desktop.store.task_details import ReviewDetails
from agentcal_desktop.store.transaction import Transaction

DAYS_OF_HISTORY = 35
RECENT = timedelta(hours=5)  # the hours before the first start, which `write_recent_work` fills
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
    ("Upgrade the linter", "Upgraded it, and fixed the four warnings that were new."),
    ("Show sunrise times", "Sunrise and sunset are worked out from the station's position."),
    ("Drop the old exporter", "Nothing called it. Removed it with its tests."),
    ("Speed up the table", "The hourly table reads the file once, not once a row."),
    ("Translate the help", "The help text now follows the system's language."),
    ("Allow missing rain data", "A station with no rain gauge shows a dash, not zero."),
    ("Export as JSON", "--json prints the same readings as the table."),
    ("Flag stale readings", "A reading over an hour old is marked with its age."),
    ("Sort the stations", "Stations are listed by name, whatever the file's order."),
    ("Add a frost warning", "The report warns when a station is at or below zero."),
    ("Show the pressure trend", "An arrow compares each reading with that of three hours ago."),
    ("Colour the warnings", "Warnings are red in a terminal, and plain when piped."),
    ("Fix the compass points", "350 degrees is now north, not north-west."),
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
REPORT = '''"""Prints the latest readings."""

import csv


def read_stations(path="stations.csv"):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def describe(station):
    celsius = float(station["celsius"])
    return f"{station['station']}: {celsius:.0f} °C"


if __name__ == "__main__":
    for station in read_stations():
        print(describe(station))
'''
_WIND_CHILL = '''def wind_chill(celsius, wind_kmh):
    """How cold it feels. Warm or still air feels as it is."""
    if celsius > 10 or wind_kmh < 4.8:
        return celsius
    wind = wind_kmh**0.16
    return 13.12 + 0.6215 * celsius + (0.3965 * celsius - 11.37) * wind


def describe(station):
    celsius = float(station["celsius"])
    feels = wind_chill(celsius, float(station["wind_kmh"]))
    return f"{station['station']}: {celsius:.0f} °C, feels like {feels:.0f}"
'''
_WIND_CHILL_TEST = """from report import wind_chill


def test_wind_makes_cold_air_colder():
    assert round(wind_chill(-10, 30)) == -20


def test_warm_air_feels_as_it_is():
    assert wind_chill(18, 30) == 18
"""
_UNITS = """# Units

| Column | Unit |
|---|---|
| `celsius` | Degrees Celsius |
| `wind_kmh` | Kilometres an hour |
"""
_FINDING = Finding(
    file="report.py",
    line=13,
    severity="minor",
    message="10 and 4.8 are the limits of the formula. Names would say so.",
)


def write_history(
    engine: Engine, project: Project, agents: list[Agent], since: datetime, until: datetime
) -> None:
    """Writes made-up tasks around the clock, so that the calendar has something to show at any hour."""
    with engine.store.write() as transaction:
        for chance, start, minutes, work in _work_periods(engine, since, until):
            error = chance.choice(_FAULTS) if chance.random() < 0.1 else None
            task = _add_ended(transaction, project, chance.choice(agents), work, start, minutes, error)
            if not error:  # with no branch, the task offers no actions such as a revert
                task.merged_at = task.completed_at
            if transaction.now - start < timedelta(days=1):
                _announce(transaction, task)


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


async def write_recent_work(engine: Engine, project: Project, agents: list[Agent]) -> None:
    """Writes an unseen failure and an unseen reviewed branch for the inbox, and a second branch to merge."""
    builder, fixer, writer = agents
    start = datetime.now(UTC).replace(second=0, microsecond=0) - RECENT
    with engine.store.write() as transaction:
        failure = ("Read the new sensors", "The sensors' format has no sample to test against.")
        failed = _add_ended(transaction, project, fixer, failure, start, 50, _FAULTS[0])
        work = ("Show the wind chill", "The report now says how cold it feels. Two tests cover the formula.")
        task = _add_ended(transaction, project, builder, work, start + timedelta(minutes=105), 90)
        task.description = "Say how cold it **feels** beside each temperature. Merge it when you like."
        _announce(transaction, failed)
        _announce(transaction, task)
        work = ("Explain the units", "UNITS.md says what each column is measured in.")
        units = _add_ended(transaction, project, writer, work, start + timedelta(minutes=55), 45)
        units.description = "Write down the unit of each reading. Merge it, revert it or discard it."
    await _give_branch(engine, units, {"UNITS.md": _UNITS})
    before = REPORT[REPORT.index("def describe") : REPORT.index("\n\nif __name__")]
    files = {"report.py": REPORT.replace(before, _WIND_CHILL), "test_report.py": _WIND_CHILL_TEST}
    await _give_branch(engine, task, files)
    with engine.store.write() as transaction:
        task = transaction.task(task.id)
        task.reviews = {writer.name.lower(): "approved"}
        verdict = (
            "Review: Show the wind chill",
            "The formula is right, and both of its branches are tested.",
        )
        review = _add_ended(transaction, project, writer, verdict, start + timedelta(minutes=200), 20)
        review.kind, review.parent_id = TaskKind.REVIEW, task.id
        review.details = ReviewDetails(
            commit=task.head_commit or "",
            base=task.base_commit,
            verdict="approved",
            summary=verdict[1],
            findings=[_FINDING],
        ).as_column()


def _announce(transaction: Transaction, task: TaskRow) -> None:
    """Puts an ended task in the inbox, and in the inbox's summary."""
    task.unseen = True
    record = transaction.snapshot(task)
    transaction.emit(TaskFailed(record, task.error) if task.error else TaskCompleted(record), task.id)


async def _give_branch(engine: Engine, task: TaskRow, files: dict[str, str]) -> None:
    await engine.workspaces.prepare(task, PhasePolicy())
    with engine.store.write() as transaction:
        task = transaction.task(task.id)
    for name, text in files.items():
        (Path(task.worktree_path or "") / name).write_text(text, "utf-8")
    committed = await engine.workspaces.commit(task)
    with engine.store.write() as transaction:
        task = transaction.task(task.id).sqlmodel_update(committed)
        task.landing = Landing.READY  # the branches share no file, and there is no check


def _add_ended(
    transaction: Transaction,
    project: Project,
    agent: Agent,
    work: tuple[str, str],
    start: datetime,
    minutes: int,
    error: str | None = None,
) -> TaskRow:
    title, result = work
    end, tokens = start + timedelta(minutes=minutes), minutes * 4000
    shared: dict[str, Any] = {
        "agent_id": agent.id,
        "started_at": start,
        "cost_usd": minutes / 60,
        "error": error,
        "result": None if error else result,
    }
    task = TaskRow(
        title=title,
        description="Made-up history for the demo. It has no branch and no log.",
        status=Status.FAILED if error else Status.COMPLETED,
        end_reason=EndReason.ERROR if error else None,
        project_id=project.id,
        agent_type=agent.type,
        created_at=start,
        completed_at=end,
        actual_duration_min=minutes,
        tokens=tokens,
        **shared,
    )
    transaction.add_task(task)
    transaction.session.flush()
    run = RunRow(task_id=task.id, number=1, purpose=Purpose.AGENT, ended_at=end, **shared)
    run.outcome = Outcome.FAILED if error else Outcome.SUCCEEDED
    run.input_tokens, run.output_tokens = tokens * 9 // 10, tokens // 10
    transaction.session.add(run)
    transaction.count_run(run)
    return task
