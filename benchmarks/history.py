"""A made-up year of finished work to measure against: `python -m benchmarks.history HOME TASKS`."""

import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, insert
from sqlmodel import SQLModel

from agentcal_desktop.domain.states import Outcome, Priority, Purpose, Status
from agentcal_desktop.home import Home
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import (
    AgentRow,
    DependencyRow,
    EventRow,
    ProjectRow,
    RunRow,
    TaskRow,
    utc_now,
)

Row = dict[str, Any]

YEAR = timedelta(days=365)
_BATCH = 5000
# Name, usual minutes, share that fails, and dollars for a million tokens where the agent reports a cost.
_AGENTS = (("Codex", 14, 0.08, None), ("Claude", 18, 0.06, 3.0), ("Gemini", 10, 0.15, 1.2))
_PROJECTS = ("shop", "billing-api")
_VERBS = ("Fix", "Add", "Test", "Refactor", "Speed up", "Document", "Review", "Migrate", "修复")
_THINGS = (
    "the login timeout",
    "order pagination",
    "invoice export",
    "webhook retries",
    "the tax table",
    "session expiry",
    "the refund flow",
    "search ranking",
    "订单页筛选",
)


def seed(home: Home, tasks: int) -> None:
    """Fills an empty home. The same count gives the same tasks, moved so that the last ended just now.

    The agents are commands that do nothing, so that no benchmark can start a real one.
    """
    random, now = Random(tasks), utc_now()
    born = now - YEAR - timedelta(days=1)
    agents = [
        AgentRow(
            id=_new_id(random),
            name=name,
            type="command",
            command=[sys.executable, "-c", ""],
            created_at=born + timedelta(seconds=number),
        )
        for number, (name, *_) in enumerate(_AGENTS)
    ]
    projects = [
        ProjectRow(id=_new_id(random), name=name, path=str(home.root / name), base_branch="main")
        for name in _PROJECTS
    ]
    projects[0].is_default = True
    store = Store(home)
    for project in projects:
        Path(project.path).mkdir()  # or no task of it would be forecast
    with store.connect() as connection, connection.begin():
        _insert(connection, AgentRow, [agent.model_dump() for agent in agents])
        _insert(connection, ProjectRow, [project.model_dump() for project in projects])
        year = _year(random, now, tasks, [agent.id for agent in agents], [each.id for each in projects])
        while batch := list(islice(year, _BATCH)):
            _insert(connection, TaskRow, [task for task, _, _ in batch])
            _insert(connection, RunRow, [run for _, runs, _ in batch for run in runs])
            _insert(connection, DependencyRow, [edge for _, _, edges in batch for edge in edges])
            events = [event for task, _, _ in batch for event in _events(task)]
            _insert(connection, EventRow, sorted(events, key=lambda event: event["timestamp"]))
    store.follow_zone()  # makes the roll-ups
    store.close()


def _year(
    random: Random, now: datetime, count: int, agents: list[str], projects: list[str]
) -> Iterator[tuple[Row, list[Row], list[Row]]]:
    """Each task with its runs and dependencies, the oldest first."""
    days = random.choices(range(YEAR.days), [random.uniform(0.5, 1.5) for _ in range(YEAR.days)], k=count)
    recent: list[Row] = []
    for number, end in enumerate(sorted(now - timedelta(days=back + random.random()) for back in days)):
        who = random.randrange(len(agents))
        _, usual, failing, price = _AGENTS[who]
        minutes = round(min(240, usual * random.lognormvariate(0, 0.6)), 2)
        start = end - timedelta(minutes=minutes)
        outcome = Status.FAILED if random.random() < failing else Status.COMPLETED
        archived = random.random() < 0.1
        tokens = round(minutes * random.uniform(2000, 6000))
        title = f"{random.choice(_VERBS)} {random.choice(_THINGS)}"
        task = {
            "id": _new_id(random),
            "title": title,
            "description": f"{title}, and cover it with a test.\n\n- [ ] Ticket {number}",
            "status": Status.ARCHIVED if archived else outcome,
            "archived_from": outcome if archived else None,
            "priority": random.choices(list(Priority), (2, 10, 3, 1))[0],
            "agent_id": agents[who],
            "agent_type": "command",
            "project_id": random.choices(projects, (2, 1))[0],
            "branch": f"agentcal/ticket-{number}",
            "log_path": f"expired/{number}/events.jsonl",
            "retry_count": int(random.random() < 0.1),
            "actual_duration_min": minutes,
            "tokens": tokens,
            "cost_usd": price and tokens * price / 1e6,
            "error": "The checks still fail." if outcome is Status.FAILED else None,
            "created_at": start - timedelta(minutes=random.uniform(0, 90)),
            **dict.fromkeys(("started_at", "span_start"), start),
            **dict.fromkeys(("completed_at", "span_end", "updated_at"), end),
        }
        able = [
            other["id"]
            for other in recent
            if other["project_id"] == task["project_id"] and other["completed_at"] <= start
        ]
        parents = random.sample(able, min(len(able), random.choices((0, 1, 2), (16, 3, 1))[0]))
        if outcome is Status.COMPLETED:
            recent = [*recent[-11:], task]
        edges = [{"task_id": task["id"], "position": n, "parent_id": p} for n, p in enumerate(parents)]
        yield task, _runs(random, task), edges


def _runs(random: Random, task: Row) -> list[Row]:
    count = task["retry_count"] + 1
    length = (task["completed_at"] - task["started_at"]) / count
    last = Outcome.FAILED if task["error"] else Outcome.SUCCEEDED
    tokens = task["tokens"] // count
    return [
        {
            "id": _new_id(random),
            "task_id": task["id"],
            "number": number,
            "purpose": Purpose.AGENT,
            "agent_id": task["agent_id"],
            "outcome": last if number == count else Outcome.STALLED,
            "input_tokens": tokens - tokens // 8,
            "output_tokens": tokens // 8,
            "cost_usd": task["cost_usd"] and task["cost_usd"] / count,
            "started_at": task["started_at"] + length * (number - 1),
            "ended_at": task["started_at"] + length * number,
        }
        for number in range(1, count + 1)
    ]


def _events(task: Row) -> list[Row]:
    outcome = task["archived_from"] or task["status"]
    return [
        {"event": name, "timestamp": task[when], "actor": "engine", "task_id": task["id"], "changes": changes}
        for name, when, changes in (
            ("task:created", "created_at", None),
            ("task:updated", "started_at", {"status": [Status.QUEUED, Status.RUNNING]}),
            (f"task:{outcome}", "completed_at", None),
        )
    ]


def _insert(connection: Connection, table: type[SQLModel], rows: list[Row]) -> None:
    """Columns that the rows leave out take the table class's defaults."""
    if rows:
        connection.execute(insert(table), rows)


def _new_id(random: Random) -> str:
    return str(UUID(int=random.getrandbits(128), version=4))


if __name__ == "__main__":
    seed(Home.locate(sys.argv[1]), int(sys.argv[2]))
